import { z } from 'zod';
import { describeMetric, metricDescriptionSchema } from '../../metrics/description.js';
import { route } from '../route.js';

export const metricRoutes = [
  route({
    endpoint: 'GET /api/v1/metrics',
    summary: "The catalogue: the config's metrics, then the built-ins",
    role: 'read',
    response: z.object({ metrics: z.array(metricDescriptionSchema) }),
    handle: (_request, { config }) => ({ metrics: config.catalogue.list().map(describeMetric) }),
  }),
] as const;
