import { z } from 'zod';
import { caseRecordSchema, traceSummarySchema } from '../../monitors/record.js';
import { traceFilterSchema } from '../../monitors/trace-filter.js';
import { traceViewSchema, viewTrace } from '../../monitors/trace-view.js';
import { backfillPage, backfillPageSchema, backfillRequestSchema } from '../../pipeline/backfill.js';
import { cursorSchema, listRecords } from '../../store/records.js';
import { route } from '../route.js';
import { eraseRoute } from './erase.js';
import { findTrace, traceParams } from './find.js';

export const traceRoutes = [
  route({
    endpoint: 'GET /api/v1/traces',
    summary: 'Lists traces that have LLM work, newest first',
    role: 'read',
    query: traceFilterSchema.extend({
      limit: z.coerce.number().int().min(1).max(500).default(50),
      cursor: cursorSchema.optional(),
    }),
    response: z.object({
      traces: z.array(traceSummarySchema.extend({ traceId: z.string(), cases: z.array(caseRecordSchema) })),
      nextCursor: z.string().optional(),
    }),
    async handle({ query }, { db }) {
      const { records, nextCursor } = await listRecords(db, query, query);
      const traces = records.flatMap(({ traceId, summary, cases }) => {
        if (!summary) return [];
        const { llm, ...shown } = summary;
        return { traceId, ...shown, cases };
      });
      return { traces, nextCursor };
    },
  }),
  route({
    endpoint: 'GET /api/v1/traces/:traceId',
    summary: "A trace's spans, cases and scores",
    role: 'read',
    params: traceParams,
    response: traceViewSchema,
    handle: async ({ params }, services) =>
      viewTrace(await findTrace(services, params.traceId), services.config),
  }),
  route({
    endpoint: 'POST /api/v1/backfill',
    summary: 'Applies monitors to one page of stored traces',
    role: 'write',
    body: backfillRequestSchema,
    response: backfillPageSchema,
    handle: ({ body }, services) => backfillPage(services, body),
  }),
  eraseRoute,
] as const;
