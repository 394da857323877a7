import { z } from 'zod';
import { judgesOf, runnableMetrics, versionsOf } from '../../../core/runs/metrics.js';
import { fieldsReader } from '../../../core/runs/plan.js';
import { previewRun, previewSchema } from '../../../core/runs/preview.js';
import { runMetricSchema, runParams, runRowSchema, runSchema } from '../../../core/runs/run.js';
import { listTargets, targetListingSchema } from '../../../core/runs/targets/target.js';
import { route } from '../../../platform/http/route.js';
import type { Services } from '../../../platform/services.js';
import { cancelRun } from '../cancel.js';
import { deleteRun } from '../lifecycle.js';
import { localApp, pinRequest, planRequest, resolveCode } from '../request.js';
import { addMetrics, contextSchema, createRun, retryRun, startSchema } from '../start.js';
import { findRun, listRuns, runFilterSchema } from '../store/runs.js';
import { resultRoutes } from './results.js';
import { uploadRoutes } from './uploads.js';

/** A change goes to the newest run of a name, whatever its state. */
async function idOf({ db }: Services, idOrName: string): Promise<string> {
  return (await findRun(db, idOrName, 'newest')).id;
}

export const runRoutes = [
  route({
    endpoint: 'GET /api/v1/run-options',
    summary: 'What a run on this server can use, beside the catalogue of metrics',
    role: 'read',
    response: z.object({
      targets: z.array(targetListingSchema),
      judges: z.array(z.string()).describe("The config's own comes first."),
      evaluators: z.array(z.string()).describe('Those of the app that `start` launched.'),
      defaultMetrics: z.array(z.string()),
    }),
    async handle(_request, services) {
      const { config } = services;
      const app = await localApp(services);
      const { evaluators, defaults } = runnableMetrics(config, undefined, app);
      return {
        targets: listTargets(config, app),
        judges: [...judgesOf(config).keys()],
        evaluators,
        defaultMetrics: defaults,
      };
    },
  }),
  route({
    endpoint: 'POST /api/v1/run-previews',
    summary: 'Checks a run, and estimates what it would take. Starts nothing',
    role: 'write',
    body: startSchema.extend({
      sample: z
        .array(runRowSchema)
        .optional()
        .describe('Rows to estimate on, in place of the dataset and the earlier run.'),
      retry: z.boolean().default(false),
    }),
    response: previewSchema.extend({ metricVersions: z.array(runMetricSchema) }),
    async handle({ body: { context, sample, retry, ...given } }, services) {
      const request = sample ? given : await pinRequest(services, given, context);
      const { metrics, target } = await resolveCode(services, request, context);
      const { rows, warnings } = sample
        ? { rows: sample, warnings: [] }
        : await planRequest(services, request);
      const preview = previewRun(
        request,
        rows,
        { metrics, retry, fieldsOf: fieldsReader(request) },
        target,
        services.config,
      );
      return {
        ...preview,
        warnings: [...warnings, ...preview.warnings],
        metricVersions: versionsOf(metrics, 'server'),
      };
    },
  }),
  route({
    endpoint: 'POST /api/v1/runs',
    summary: 'Starts a run on the server',
    role: 'write',
    body: startSchema,
    response: runSchema,
    handle: ({ body, caller }, services) => createRun(services, body, caller?.name),
  }),
  route({
    endpoint: 'GET /api/v1/runs',
    summary: 'Lists runs, newest first',
    role: 'read',
    query: runFilterSchema,
    response: z.object({ runs: z.array(runSchema), nextCursor: z.string().optional() }),
    handle: ({ query }, { db }) => listRuns(db, query),
  }),
  route({
    endpoint: 'GET /api/v1/runs/:runId',
    summary: 'A run, with its progress and its figures',
    role: 'read',
    params: runParams,
    query: z.object({
      prefer: z
        .enum(['done', 'newest'])
        .default('done')
        .describe('Which run a name means: the newest that is done, or the newest of all.'),
    }),
    response: runSchema,
    handle: ({ params, query }, { db }) => findRun(db, params.runId, query.prefer),
  }),
  route({
    endpoint: 'POST /api/v1/runs/:runId/cancel',
    summary: 'Stops a run, and answers once all that was finished is stored',
    role: 'write',
    params: runParams,
    response: runSchema,
    handle: async ({ params }, services) => cancelRun(services, await idOf(services, params.runId)),
  }),
  route({
    endpoint: 'POST /api/v1/runs/:runId/retry',
    summary: 'Evaluates the rows that failed, errored or were never reached',
    role: 'write',
    params: runParams,
    body: z.strictObject({ context: contextSchema }),
    response: runSchema,
    handle: async ({ params, body }, services) =>
      retryRun(services, await idOf(services, params.runId), body.context),
  }),
  route({
    endpoint: 'POST /api/v1/runs/:runId/metrics',
    summary: 'Scores a finished run with more metrics, without calling its target again',
    role: 'write',
    params: runParams,
    body: z.strictObject({ metrics: runSchema.shape.metrics.min(1) }),
    response: runSchema,
    handle: async ({ params, body }, services) =>
      addMetrics(services, await idOf(services, params.runId), body.metrics),
  }),
  route({
    endpoint: 'DELETE /api/v1/runs/:runId',
    summary: 'Deletes a run and its rows',
    role: 'write',
    params: runParams,
    response: z.object({ id: z.string() }),
    async handle({ params }, services) {
      const id = await idOf(services, params.runId);
      await deleteRun(services, id);
      return { id };
    },
  }),
  ...resultRoutes,
  ...uploadRoutes,
] as const;
