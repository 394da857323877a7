import { z } from 'zod';
import { rowsOfCases } from '../../../core/datasets/cases.js';
import { datasetSchema } from '../../../core/datasets/dataset.js';
import { datasetParams } from '../../../core/datasets/requests.js';
import { rowSchema } from '../../../core/datasets/row.js';
import { selectionSchema, usualSettings } from '../../../core/datasets/selection.js';
import { InputError } from '../../../core/support/errors.js';
import type { Trace } from '../../../core/traces/span.js';
import { route } from '../../../platform/http/route.js';
import { cursorSchema } from '../../traces/cursor.js';
import { traceFilterSchema } from '../../traces/filter.js';
import { findTrace } from '../../traces/load.js';
import { traceIdSchema } from '../../traces/record.js';
import { changeDataset, changeOrCreate } from '../change.js';
import { selectPage, selectRows } from '../select-cases.js';

const caseQuery = traceFilterSchema.extend({
  limit: z.coerce.number().int().min(1).max(1000).default(100).describe('How many traces to look at.'),
  cursor: cursorSchema.optional(),
});

const nextCursor = z
  .string()
  .optional()
  .describe('Absent on the last page. An empty page may still have one.');

export const caseRoutes = [
  route({
    endpoint: 'GET /api/v1/cases',
    summary: 'The cases of stored traces as dataset rows, newest first',
    role: 'read',
    query: caseQuery,
    response: z.object({ rows: z.array(rowSchema.partial()), nextCursor }),
    async handle({ query }, services) {
      const { traces, nextCursor } = await selectPage(services, query);
      return { rows: await rowsOfCases(traces, services.config.extractors), nextCursor };
    },
  }),
  route({
    endpoint: 'GET /api/v1/cases/traces',
    summary: 'The whole traces of those cases, for a caller that has extractors of its own',
    role: 'read',
    query: caseQuery,
    response: z.object({
      traces: z.array(
        z.object({ trace: z.custom<Trace>(), settled: z.boolean(), spanIds: z.array(z.string()) }),
      ),
      nextCursor,
    }),
    handle: ({ query }, services) => selectPage(services, query),
  }),
  route({
    endpoint: 'POST /api/v1/datasets/:datasetId/cases',
    summary: "Adds a trace's case to a dataset. If it is already there, only its reference is set",
    role: 'write',
    params: datasetParams,
    body: z.strictObject({
      traceId: traceIdSchema,
      spanId: z.string().optional().describe("The flow's span. Without it, the outermost case is taken."),
      reference: z.unknown().optional(),
      create: z.boolean().optional().describe('Create the dataset if there is none.'),
    }),
    response: datasetSchema,
    async handle({ params, body: { traceId, spanId, reference, create }, caller }, services) {
      const { record, trace, settled } = await findTrace(services, traceId);
      const spanIds = [spanId ?? record.cases[0]?.spanId ?? ''];
      const [rawRow] = await rowsOfCases([{ trace, settled, spanIds }], services.config.extractors);
      if (!rawRow) throw new InputError(`Trace ${traceId} has no ${spanId ? 'such ' : ''}case.`, 404);
      const rows = [reference === undefined ? rawRow : { ...rawRow, reference }];
      const change = { rows, correctsReference: reference !== undefined };
      const { datasetId: id } = params;
      return create
        ? changeOrCreate(services.db, id, change, usualSettings(rows), caller?.name)
        : changeDataset(services.db, id, change, caller?.name);
    },
  }),
  route({
    endpoint: 'POST /api/v1/datasets/:datasetId/traces',
    summary: 'Adds the cases of the traces that match, each once, and creates the dataset if need be',
    role: 'write',
    params: datasetParams,
    body: selectionSchema,
    response: z.object({
      dataset: datasetSchema,
      cases: z.number().describe('How many matched, with repeats and those that were already there.'),
      more: z.boolean().describe('Older traces were not looked at.'),
    }),
    async handle({ params: { datasetId: id }, body, caller }, services) {
      const { config, db } = services;
      const { rawRows: rows, more } = await selectRows(services, body);
      const settings = usualSettings(rows, config.catalogue.findByKey(body.failing ?? ''));
      const dataset = await changeOrCreate(db, id, { rows }, settings, caller?.name);
      return { dataset, cases: rows.length, more };
    },
  }),
] as const;
