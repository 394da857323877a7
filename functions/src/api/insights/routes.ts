import { alertsRoute } from './alerts.js';
import { compareRoute } from './compare.js';
import { reviewRoutes } from './reviews.js';
import { scoringRoutes } from './scoring.js';
import { seriesRoute } from './series.js';

export const insightRoutes = [
  compareRoute,
  seriesRoute,
  alertsRoute,
  ...scoringRoutes,
  ...reviewRoutes,
] as const;
