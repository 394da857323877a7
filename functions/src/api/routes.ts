import { insightRoutes } from './insights/routes.js';
import { judgingRoutes } from './judging/routes.js';
import { metricRoutes } from './metrics/routes.js';
import { runRoutes } from './runs/routes.js';
import { datasetRoutes } from './datasets/routes.js';
import { statusRoutes } from './status.js';
import { summaryRoutes } from './summary.js';
import { genkitRoutes } from './traces/genkit.js';
import { traceRoutes } from './traces/routes.js';

/** Every JSON route. Where two match a path, the earlier one answers. */
export const ROUTES = [
  ...statusRoutes,
  ...traceRoutes,
  ...genkitRoutes,
  ...summaryRoutes,
  ...datasetRoutes,
  ...runRoutes,
  ...metricRoutes,
  ...judgingRoutes,
  ...insightRoutes,
] as const;
