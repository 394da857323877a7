import { accessRoutes } from '../features/access/routes.js';
import { alertsRoute } from '../features/alerts/routes.js';
import { budgetRoutes } from '../features/budget/routes.js';
import { pairwiseRoute } from '../features/comparisons/pairwise-route.js';
import { compareRoute } from '../features/comparisons/routes.js';
import { datasetRoutes } from '../features/datasets/routes/datasets.js';
import { deploymentRoutes } from '../features/deployment/routes.js';
import { diagnosisRoute } from '../features/diagnosis/routes.js';
import { eraseRoute } from '../features/erasure/routes.js';
import { exploreRoutes } from '../features/explore/routes.js';
import { seriesRoute } from '../features/explore/series-route.js';
import { traceRoute } from '../features/explore/trace-route.js';
import { monitorRoutes } from '../features/monitors/routes.js';
import { reviewReadRoutes } from '../features/reviews/routes/read.js';
import { rowReviewRoutes } from '../features/reviews/routes/rows.js';
import { reviewWriteRoutes } from '../features/reviews/routes/write.js';
import { summaryRoute } from '../features/rollups/routes.js';
import { runRoutes } from '../features/runs/routes/runs.js';
import { sessionRoutes } from '../features/sessions/routes.js';
import { listRoute } from '../features/traces/list.js';
import { genkitRoutes } from '../features/traces/routes.js';
import { openApiRoute } from './openapi.js';

const DESCRIBED = [
  ...deploymentRoutes,
  ...accessRoutes,
  listRoute,
  traceRoute,
  ...sessionRoutes,
  ...genkitRoutes,
  ...monitorRoutes,
  ...budgetRoutes,
  summaryRoute,
  seriesRoute,
  ...exploreRoutes,
  diagnosisRoute,
  alertsRoute,
  ...reviewWriteRoutes,
  ...reviewReadRoutes,
  ...rowReviewRoutes,
  ...datasetRoutes,
  ...runRoutes,
  compareRoute,
  pairwiseRoute,
  eraseRoute,
] as const;

/** Every JSON route. Where two match a path, the earlier one answers. */
export const ROUTES = [...DESCRIBED, openApiRoute(DESCRIBED)] as const;
