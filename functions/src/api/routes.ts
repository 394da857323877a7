import { insightRoutes } from './insights/routes.js';
import { judgingRoutes } from './judging/routes.js';
import { metricRoutes } from './metrics/routes.js';
import { runRoutes } from './runs/routes.js';
import { datasetRoutes } from './datasets/routes.js';
import { accessRoutes } from './access/routes.js';
import { deploymentRoutes } from './deployment/routes.js';
import { openApiRoute } from './openapi.js';
import { statusRoutes } from './status.js';
import { summaryRoutes } from './summary.js';
import { genkitRoutes } from './traces/genkit.js';
import { traceRoutes } from './traces/routes.js';

const DESCRIBED = [
  ...statusRoutes,
  ...accessRoutes,
  ...traceRoutes,
  ...genkitRoutes,
  ...summaryRoutes,
  ...datasetRoutes,
  ...runRoutes,
  ...metricRoutes,
  ...judgingRoutes,
  ...insightRoutes,
  ...deploymentRoutes,
] as const;

/** Every JSON route. Where two match a path, the earlier one answers. */
export const ROUTES = [...DESCRIBED, openApiRoute(DESCRIBED)] as const;
