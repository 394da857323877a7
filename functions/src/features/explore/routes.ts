import { z } from 'zod';
import { runParams } from '../../core/runs/run.js';
import { route } from '../../platform/http/route.js';
import { traceFilterSchema } from '../traces/filter.js';
import { breakdownOptionsSchema, breakdownSchema } from './breakdown.js';
import { exportPage, exportPageSchema, exportQuerySchema } from './export.js';
import { breakDownRun } from './run-breakdown.js';
import { breakDownTraces } from './trace-breakdown.js';

export const exploreRoutes = [
  route({
    endpoint: 'GET /api/v1/breakdown',
    summary: 'Cases, errors, latency, cost and scores for each tenant, model, release or other group',
    role: 'read',
    query: traceFilterSchema.omit({ q: true }).extend({
      by: z
        .string('expected a dimension, or one of model, release, userId, sessionId, flow and label')
        .describe('A dimension, `model`, `release`, `userId`, `sessionId`, `flow` or `label`.'),
      ...breakdownOptionsSchema.shape,
    }),
    response: breakdownSchema,
    handle: ({ query }, services) => breakDownTraces(services, query),
  }),
  route({
    endpoint: 'GET /api/v1/runs/:runId/breakdown',
    summary: 'The same for the rows of a run, by any of its columns',
    role: 'read',
    params: runParams,
    query: z.strictObject({ by: z.string('expected the name of a column'), ...breakdownOptionsSchema.shape }),
    response: breakdownSchema,
    handle: ({ params, query }, { db }) => breakDownRun(db, params.runId, query),
  }),
  route({
    endpoint: 'GET /api/v1/dimensions',
    summary: "The names of the config's dimensions",
    role: 'read',
    response: z.object({ dimensions: z.array(z.string()) }),
    handle: (_request, { config }) => ({ dimensions: Object.keys(config.dimensions ?? {}) }),
  }),
  route({
    endpoint: 'GET /api/v1/export',
    summary: 'One page of flat rows, one for each score, newest first',
    role: 'read',
    query: exportQuerySchema,
    response: exportPageSchema,
    handle: ({ query }, services) => exportPage(services, query),
  }),
] as const;
