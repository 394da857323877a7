import { z } from 'zod';
import type { CaseRecord } from '../../core/cases/record.js';
import { estimateJudging, estimateSchema } from '../../core/metrics/estimate.js';
import type { ScoreJob } from '../../core/metrics/scoring.js';
import type { Monitor } from '../../core/monitors/monitor.js';
import {
  leavePaidPending,
  type RunJobs,
  scoreTraces,
  type TraceToScore,
} from '../../core/monitors/score-traces.js';
import { OTHER } from '../../core/scores/bounded-names.js';
import { groupBy } from '../../core/support/collections.js';
import { InputError } from '../../core/support/errors.js';
import { canonicalJson } from '../../core/support/json.js';
import { suggest } from '../../core/support/text.js';
import type { Services } from '../../platform/services.js';
import { indexRecords } from '../traces/build-index.js';
import { checkFilter } from '../traces/check-filter.js';
import { cursorSchema } from '../traces/cursor.js';
import { type TraceFilter, traceFilterSchema } from '../traces/filter.js';
import { findTraces, isFoundByTag } from '../traces/find.js';
import { loadTraces } from '../traces/load.js';
import { overflowCases } from '../traces/overflow.js';
import { needsFullCount, type TraceRecord } from '../traces/record.js';
import { listRecords } from '../traces/store/records.js';
import { updateRecords } from '../traces/store/update-records.js';
import { caseRecordsOf, withCases } from './advance.js';
import { backfillSessions } from './backfill-sessions.js';
import { queueJudging } from './jobs.js';

export const backfillRequestSchema = traceFilterSchema.omit({ origin: true }).extend({
  /** A monitor's name. The default is all of them. */
  monitor: z.string().optional(),
  /** False runs no metric. The cases still get the config's dimensions and prices. */
  metrics: z.boolean().optional(),
  /** Also runs again the metrics whose scores are errored. */
  retryErrors: z.boolean().optional(),
  dryRun: z.boolean().optional(),
  limit: z.int().min(1).max(200).default(200),
  cursor: cursorSchema.optional(),
});
type BackfillRequest = z.output<typeof backfillRequestSchema>;

export const backfillPageSchema = z.object({
  traces: z.number(),
  /** Traces whose spans have expired, which keep the scores that they have. */
  expired: z.number(),
  /** Calls of metrics that were made or queued, or that would be. */
  scores: z.number(),
  judging: estimateSchema,
  nextCursor: z.string().optional(),
});
export type BackfillPage = z.infer<typeof backfillPageSchema>;

function chooseMonitors(monitors: Monitor[], name: string | undefined): Monitor[] {
  const chosen = monitors.filter((monitor) => name === undefined || monitor.name === name);
  if (chosen.length > 0) return chosen;
  if (name === undefined)
    throw new InputError(
      "The server's config has no monitors to apply. To apply only its dimensions and prices, add --no-metrics.",
    );
  throw new InputError(
    `The server's config has no monitor "${name}". ${suggest(
      name,
      monitors.map((each) => each.name),
    )}`,
  );
}

/** A backfill adds and replaces. Scores of the metrics that it did not apply are history, and stay. */
function withEarlierScores(cases: CaseRecord[], record: TraceRecord): CaseRecord[] {
  const listed = new Map(record.cases.map((caseRecord) => [caseRecord.spanId, caseRecord]));
  // Of the overflow only the sums are known, so any of a flow's cases can carry on the scores of any other.
  const overflow = groupBy(overflowCases(record), ({ flow }) => flow);
  return cases.map((caseRecord) => {
    const before =
      listed.get(caseRecord.spanId) ?? overflow.get(caseRecord.flow)?.shift() ?? overflow.get(OTHER)?.shift();
    if (!before) return caseRecord;
    const replaced = new Set(caseRecord.scores.map(({ metric }) => metric));
    const scores = [...before.scores.filter(({ metric }) => !replaced.has(metric)), ...caseRecord.scores];
    return { ...caseRecord, monitored: caseRecord.monitored || before.monitored, scores };
  });
}

/** Equal for two records if neither has anything to add to the other. A flow that a monitor now names may leave `(other)`. */
function contentOf({ cases, overflow, others, namedFlows }: TraceRecord): string {
  const sorted = cases.map((caseRecord) => ({
    ...caseRecord,
    scores: caseRecord.scores.map(canonicalJson).sort(),
  }));
  return canonicalJson({ sorted, overflow, namedFlows: others && namedFlows });
}

async function findPage(
  services: Services,
  filter: TraceFilter,
  { dryRun, limit, cursor }: BackfillRequest,
): Promise<{ records: TraceRecord[]; nextCursor?: string }> {
  const request = { limit, cursor, withSpans: true };
  if (isFoundByTag(filter)) {
    const page = await listRecords(services.db, filter, request);
    // This mends the index where it lacks a record, as after a restore from a backup.
    if (!dryRun) await indexRecords(services.db, page);
    return page;
  }
  const { traces, nextCursor, warnings } = await findTraces(services, filter, request);
  if (warnings[0]) throw new InputError(warnings[0], 409);
  return { records: traces.map(({ record }) => record), nextCursor };
}

/** Applies monitors to one page of stored traces. What is up to date is left alone, so a page may be repeated. */
export async function backfillPage(services: Services, request: BackfillRequest): Promise<BackfillPage> {
  const { config, db } = services;
  const monitors = request.metrics === false ? [] : chooseMonitors(config.monitors, request.monitor);
  const { monitor, metrics, retryErrors, dryRun, limit, cursor, ...given } = request;
  const filter = await checkFilter(services, { ...given, origin: 'production' });
  const page = await findPage(services, filter, request);
  const redo = retryErrors ? 'errored' : undefined;

  const loaded = new Set<string>();
  let jobs: ScoreJob[] = [];
  const run: RunJobs = (batch) => {
    jobs = jobs.concat(batch);
    return request.dryRun ? Promise.resolve(batch.map(() => [])) : leavePaidPending(batch);
  };
  async function apply(records: TraceRecord[]): Promise<Map<string, TraceRecord>> {
    const stored = await loadTraces(
      services,
      records.filter(({ erased }) => !erased),
    );
    const items = stored.map((each): TraceToScore => ({ ...each, redo }));
    const scored = await scoreTraces(items, { extractors: config.extractors, monitors }, run);
    const changed = new Map<string, TraceRecord>();
    stored.forEach(({ record }, index) => {
      loaded.add(record.traceId);
      if (!scored[index]) return;
      const cases = withEarlierScores(caseRecordsOf(scored[index]), record);
      // A case that leaves the overflow would show another's scores as its own.
      const next = withCases(record, cases, services, { room: record.overflow && record.cases.length });
      const isUncounted = needsFullCount(record) && !record.fullyCounted;
      if (isUncounted || contentOf(next) !== contentOf(record)) changed.set(record.traceId, next);
    });
    return changed;
  }

  if (request.dryRun) {
    await apply(page.records);
  } else {
    const updated = await updateRecords(
      db,
      page.records.map(({ traceId }) => traceId),
      async (found) => {
        const changed = await apply(found.flatMap(({ record }) => record ?? []));
        return found.map(({ traceId }) => changed.get(traceId));
      },
    );
    await queueJudging(services, updated);
  }
  await queueJudging(
    services,
    await backfillSessions(services, page.records, { monitors, filter, run, redo, dryRun }),
  );
  const traces = page.records.length;
  return {
    traces,
    expired: traces - loaded.size,
    scores: jobs.length,
    judging: estimateJudging(jobs, config.prices),
    nextCursor: page.nextCursor,
  };
}
