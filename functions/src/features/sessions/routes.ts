import { z } from 'zod';
import { datasetSchema } from '../../core/datasets/dataset.js';
import { datasetParams } from '../../core/datasets/requests.js';
import { usualSettings } from '../../core/datasets/selection.js';
import { reviewerOf } from '../../core/scores/reviewer.js';
import { rowOfSession } from '../../core/sessions/row.js';
import { recordIdOf } from '../../core/sessions/session.js';
import { InputError } from '../../core/support/errors.js';
import { route } from '../../platform/http/route.js';
import type { Services } from '../../platform/services.js';
import { changeOrCreate } from '../datasets/change.js';
import { reviewBodySchema, savedReviewSchema } from '../reviews/routes/write.js';
import { saveReview } from '../reviews/save.js';
import { emptyRecord } from '../traces/record.js';
import { updateRecords } from '../traces/store/update-records.js';
import { listSessions, sessionListSchema, sessionQuerySchema } from './list.js';
import { rescoreSession } from './score.js';
import { findSession, type FoundSession, sessionViewSchema, viewSession } from './view.js';

const params = z.object({ sessionId: z.string().min(1).max(2000) });
const flow = z
  .string()
  .optional()
  .describe("Whose cases are the turns. The default is a monitor's flow, or else `*`.");

/** A session that no monitor has scored gets a record without scores, on which reviews can be kept. */
async function ensureRecord(services: Services, { key, found }: FoundSession): Promise<string> {
  const id = recordIdOf(key);
  await updateRecords(services.db, [id], async ([lookup]) => {
    const record = { ...(lookup?.record ?? emptyRecord(id, 0)), session: key };
    if (record.cases.length > 0) return [undefined];
    const cut = await rescoreSession(services, record, {
      monitors: [],
      run: () => Promise.resolve([]),
      found,
    });
    return [{ ...cut, extractAt: record.extractAt }];
  });
  return id;
}

export const sessionRoutes = [
  route({
    endpoint: 'GET /api/v1/sessions',
    summary: "Lists production's sessions, the newest or the worst first",
    role: 'read',
    query: sessionQuerySchema,
    response: sessionListSchema,
    handle: ({ query }, services) => listSessions(services, query),
  }),
  route({
    endpoint: 'GET /api/v1/sessions/:sessionId',
    summary: "A session's turns with their scores, and its own scores",
    role: 'read',
    params,
    query: z.strictObject({ flow }),
    response: sessionViewSchema,
    handle: async ({ params, query }, services) =>
      viewSession(await findSession(services, params.sessionId, query.flow)),
  }),
  route({
    endpoint: 'POST /api/v1/sessions/:sessionId/reviews',
    summary:
      "Saves a person's score on a whole session. To take it back, use the route for a trace with its `recordId`",
    role: 'write',
    params,
    body: reviewBodySchema.omit({ spanId: true }).extend({ flow }),
    response: savedReviewSchema,
    async handle({ params, body: { flow, ...body }, caller }, services) {
      const id = await ensureRecord(services, await findSession(services, params.sessionId, flow));
      return saveReview(services, id, {
        ...body,
        source: 'review',
        ...reviewerOf(body.by, caller),
        at: Date.now(),
      });
    },
  }),
  route({
    endpoint: 'POST /api/v1/datasets/:datasetId/sessions',
    summary: 'Adds a session to a dataset as one row with `turns`, and creates the dataset if need be',
    role: 'write',
    params: datasetParams,
    body: z.strictObject({ ...params.shape, flow, goal: z.string().trim().min(1).max(10_000).optional() }),
    response: datasetSchema,
    async handle({ params: { datasetId }, body: { sessionId, flow, goal }, caller }, services) {
      const { session } = await findSession(services, sessionId, flow);
      if (session.fault) throw new InputError(`The session is not whole. ${session.fault.reason}`, 409);
      const rows = [rowOfSession(session, goal)];
      return changeOrCreate(services.db, datasetId, { rows }, usualSettings(rows), caller?.name);
    },
  }),
] as const;
