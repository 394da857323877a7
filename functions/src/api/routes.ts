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
] as const;
