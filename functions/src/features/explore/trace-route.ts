import { route } from '../../platform/http/route.js';
import { isSessionRecord } from '../sessions/score.js';
import { viewAsTrace } from '../sessions/view.js';
import { findTrace } from '../traces/load.js';
import { traceParams } from '../traces/record.js';
import { readRecords } from '../traces/store/records.js';
import { traceViewSchema, viewTrace } from '../traces/view.js';

/** Alerts, reviews and exports name a session by the id of its record, so this answers for those too. */
export const traceRoute = route({
  endpoint: 'GET /api/v1/traces/:traceId',
  summary: "A trace's spans, cases and scores",
  role: 'read',
  params: traceParams,
  response: traceViewSchema,
  async handle({ params: { traceId } }, services) {
    const records = await readRecords(services.db, [traceId]);
    const [record] = records;
    if (isSessionRecord(record)) return viewAsTrace(services, record);
    return viewTrace(await findTrace(services, traceId, records), services.config);
  },
});
