import pLimit from 'p-limit';
import type { Hold, Ledger } from '../../core/judges/billing/ledger.js';
import { createJudging, type Judging } from '../../core/judges/judging.js';
import { type Breakers, createBreakers, MONITOR_RULES } from '../../core/judges/providers/breaker.js';
import { scoreTraces } from '../../core/monitors/score-traces.js';
import type { Score } from '../../core/scores/score.js';
import { scoreSession } from '../../core/sessions/session.js';
import { coalesce } from '../../core/support/concurrency.js';
import { type Lease, withLease } from '../../platform/jobs/lease.js';
import { logFailure } from '../../platform/log.js';
import type { JudgeMessage } from '../../platform/queue.js';
import type { Services } from '../../platform/services.js';
import { storedLedger } from '../budget/ledger.js';
import { eraseReplies } from '../budget/store/replies.js';
import { wasJustErasedFrom } from '../sessions/erase.js';
import { loadSession, readSessionRecords } from '../sessions/load.js';
import { loadTraces, type RecordedTrace } from '../traces/load.js';
import type { TraceRecord } from '../traces/record.js';
import { readRecords } from '../traces/store/records.js';
import { updateEachRecord } from '../traces/store/update-records.js';
import { judgeTrace, type ScoreAgain } from './judge-trace.js';
import { endOutage, reportOutages } from './outages.js';
import { casesWith, holdOf, type Outcomes, withOutcomes } from './outcome.js';

/** No call starts later than this, so that the last ends, and all are stored, before the function times out. */
const LAST_CALL_MS = 240_000;
const BUSY: Hold = { cause: 'busy', reason: 'Waiting for its turn at the judge.' };
/** Traces that are judged within this time of each other share a commit. */
const COMMIT_TOGETHER = { full: Infinity, weigh: () => 1, restMs: 200, maxWaitMs: 1000 };
/** A provider's request to wait is followed up to this long even locally, where other waits are seconds. */
const HONOURED_WAIT_MS = 60_000;

/** The spans of a session may take far more memory than its turns do once they are cut. */
const loadingSession = pLimit(4);

/** A model's breaker is shared by all the messages that one instance works on. */
const sharedBreakers = new WeakMap<Services, Breakers>();

function isReady({ judging, blocks, extracted, extractAt, session }: TraceRecord): boolean {
  // Spans that are not yet extracted may change the case, as a new turn does a session, and that will queue it again.
  if (!judging || (extractAt && (session || blocks.length > extracted.blocks))) return false;
  return Math.max(judging.quietUntil, judging.leaseUntil ?? 0) <= Date.now();
}

function noVerdicts(traceIds: string[]): Map<string, Outcomes> {
  return new Map(traceIds.map((traceId) => [traceId, new Map<string, Score[]>()]));
}

/** Pays for the pending scores of these traces, and stores each trace's with the rollups as soon as it has them all. */
export function judgeCases(services: Services, { traceIds, trial }: JudgeMessage): Promise<void> {
  if (trial !== undefined) return tryModel(services, traceIds, trial);
  const verdicts = noVerdicts(traceIds);
  const isHeld = ({ judging }: TraceRecord, { holder }: Lease): boolean => judging?.leaseHolder === holder;

  // A renewal writes the record anyway, so it also stores what a trace has got while another of its calls hangs.
  async function writeLease(lease: Lease, may: typeof isHeld): Promise<TraceRecord[] | undefined> {
    const records = await updateEachRecord(services.db, verdicts.keys(), ({ traceId, record }) => {
      if (!record?.judging || !may(record, lease)) return undefined;
      const dueAt = lease.nextExpiry();
      const judging = { ...record.judging, dueAt, leaseUntil: dueAt, leaseHolder: lease.holder };
      return {
        ...record,
        judging,
        cases: casesWith(record, verdicts.get(traceId) ?? new Map<string, Score[]>()),
      };
    });
    const held = records.filter((record) => isHeld(record, lease));
    return held.length > 0 ? held : undefined;
  }

  return withLease(services.pace, {
    grows: true,
    take: (lease) => writeLease(lease, isReady),
    renew: (_records, lease) => writeLease(lease, isHeld),
    work(records, { holder }) {
      const store = coalesce(
        (ids: string[]) => storeOutcomes(services, ids, verdicts, holder),
        COMMIT_TOGETHER,
      );
      return judgeRecords(services, records, verdicts, store);
    },
  });
}

/** Judges a waiting trace without taking its lease, so that nothing is written while the model is still down. */
async function tryModel(services: Services, traceIds: string[], breakerId: string): Promise<void> {
  const waiting = (await readRecords(services.db, traceIds)).filter(isReady);
  const verdicts = noVerdicts(traceIds);
  await judgeRecords(services, waiting, verdicts, async (traceId) => {
    const holds = holdsOf(verdicts, [traceId]);
    // A pause, the budget or our own database may have kept the model from being asked at all.
    if (holds.some(({ breaker, failure }) => breaker?.id === breakerId || !failure)) return;
    await storeOutcomes(services, [traceId], verdicts);
    await endOutage(services, breakerId);
  });
}

function holdsOf(verdicts: Map<string, Outcomes>, traceIds: string[]): Hold[] {
  const scores = traceIds.flatMap((traceId) => [...(verdicts.get(traceId)?.values() ?? [])].flat());
  return scores.flatMap((score) => holdOf(score) ?? []);
}

async function storeOutcomes(
  services: Services,
  traceIds: string[],
  verdicts: Map<string, Outcomes>,
  holder?: string,
): Promise<void> {
  const { db, pace } = services;
  // This comes first, because the sweep wakes a line for which it finds no outage.
  await reportOutages(services, holdsOf(verdicts, traceIds));
  const after = await updateEachRecord(db, traceIds, ({ traceId, record }) => {
    const outcomes = verdicts.get(traceId);
    return record && outcomes && withOutcomes(record, { holder, outcomes }, pace, Date.now());
  });
  // An erasure that came during the call could not yet find the reply.
  await eraseReplies(
    db,
    after.flatMap((record) => (record.erased || wasJustErasedFrom(record) ? record.traceId : [])),
  );
}

function scorerOf(services: Services, { session, cases }: TraceRecord, loaded?: RecordedTrace): ScoreAgain {
  return async (run) => {
    if (!session)
      return loaded && (await scoreTraces([{ ...loaded, redo: 'pending' }], services.config, run))[0]?.cases;
    const whole = await loadingSession(async () =>
      loadSession(services, session, await readSessionRecords(services.db, session.sessionId)),
    );
    const scored = await scoreSession(whole, run, { earlier: cases[0]?.scores, redo: 'pending' });
    return scored && [scored];
  };
}

/** Adds each outcome to `verdicts` as it comes, and calls `onJudged` for each trace that has them all. */
async function judgeRecords(
  services: Services,
  records: TraceRecord[],
  verdicts: Map<string, Outcomes>,
  onJudged: (traceId: string) => Promise<void>,
): Promise<void> {
  const judging = judgingForMonitors(services);
  const loaded = new Map((await loadTraces(services, records)).map((each) => [each.record.traceId, each]));
  await Promise.all(
    records.map(async (record) => {
      const { traceId } = record;
      try {
        await judgeTrace(record, scorerOf(services, record, loaded.get(traceId)), judging, (key, scores) =>
          verdicts.get(traceId)?.set(key, scores),
        );
        await onJudged(traceId);
      } catch (error) {
        // Its lease runs out, and the sweep parks it in the end.
        logFailure('A trace could not be judged.', error, { traceId });
      }
    }),
  );
}

function judgingForMonitors(services: Services): Judging {
  const { config, pace } = services;
  // Half a sweep, so that each sweep's trial finds the breaker willing.
  const trialAfterMs: [number, number] = [pace.sweepEveryMs / 2, Math.max(pace.maxDelayMs, HONOURED_WAIT_MS)];
  const breakers = sharedBreakers.get(services) ?? createBreakers({ ...MONITOR_RULES, trialAfterMs });
  sharedBreakers.set(services, breakers);
  const stored = storedLedger(services, 'monitors');
  const lastCall = Date.now() + LAST_CALL_MS;
  const check: Ledger['check'] = async (keys) =>
    Date.now() > lastCall ? { cached: [], hold: BUSY } : stored.check(keys);
  return createJudging({
    ledger: { ...stored, check },
    budget: config.budget,
    account: 'monitors',
    cache: true,
    breakers,
  });
}
