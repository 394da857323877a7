import { z } from 'zod';
import { toTraceData, traceDataSchema } from '../../core/genkit/trace-data.js';
import { route } from '../../platform/http/route.js';
import { cursorSchema } from './cursor.js';
import { findTrace } from './load.js';
import { traceParams } from './record.js';
import { listRecords } from './store/records.js';
import { readTraces } from './store/spans.js';

/** Genkit's telemetry-server protocol, for reading. Unlike Genkit's own list, this one holds whole traces. */
export const genkitRoutes = [
  route({
    endpoint: 'GET /api/traces',
    summary: "Lists traces in Genkit's format, newest first",
    role: 'read',
    query: z.object({
      limit: z.coerce.number().int().min(1).default(10),
      continuationToken: cursorSchema.optional(),
    }),
    response: z.object({ traces: z.array(traceDataSchema), continuationToken: z.string().optional() }),
    async handle({ query }, { db }) {
      const page = await listRecords(
        db,
        {},
        { limit: Math.min(query.limit, 100), cursor: query.continuationToken, withSpans: true },
      );
      const traces = await readTraces(db, page.records);
      return { traces: [...traces.values()].map(toTraceData), continuationToken: page.nextCursor };
    },
  }),
  route({
    endpoint: 'GET /api/traces/:traceId',
    summary: "A trace in Genkit's format",
    role: 'read',
    params: traceParams,
    response: traceDataSchema,
    handle: async ({ params }, services) => toTraceData((await findTrace(services, params.traceId)).trace),
  }),
] as const;
