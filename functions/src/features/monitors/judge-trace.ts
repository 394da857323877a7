import type { Judging } from '../../core/judges/judging.js';
import { type ScoreJob, scoreJobs } from '../../core/metrics/scoring.js';
import { unscored } from '../../core/metrics/verdicts.js';
import type { RunJobs, ScoredCase } from '../../core/monitors/score-traces.js';
import type { Score } from '../../core/scores/score.js';
import type { TraceRecord } from '../traces/record.js';
import { isPending, pendingKey } from './outcome.js';

const EXPIRED = { code: 'expired', reason: 'The spans expired before they were judged.' } as const;
const NOT_MONITORED = {
  code: 'not-monitored',
  reason: 'No monitor asks for this score any longer.',
} as const;

/** Scores a record's cases again, with its pending scores as the jobs. Gives undefined if their spans have expired. */
export type ScoreAgain = (run: RunJobs) => Promise<ScoredCase[] | undefined>;

/** Gives every pending score of a record an outcome, also one whose spans or whose monitor have gone while it waited. */
export async function judgeTrace(
  { traceId, cases }: TraceRecord,
  score: ScoreAgain,
  judging: Judging,
  onOutcome: (pendingKey: string, scores: Score[]) => void,
): Promise<void> {
  // The jobs are only collected here, each behind a stand-in score, so that no outcome has to wait for another.
  const jobs = new Map<Score | undefined, ScoreJob>();
  const collect = (job: ScoreJob): Score[] => {
    const standIn = unscored(job.metric, 'queued', 'Waiting for the judge.');
    jobs.set(standIn, job);
    return [standIn];
  };
  const scored = await score((open) => Promise.resolve(open.map(collect)));
  const bySpan = new Map(scored?.map(({ traceCase, scores }) => [traceCase.spanId, scores]));
  // Naming the trace lets its erasure find the cached replies.
  const forTrace: Judging = {
    score: ({ metric }, run) => judging.score({ metric, fields: { traceIds: [traceId] } }, run),
  };

  async function outcomeOf(spanId: string, pending: Score): Promise<Score[]> {
    const current = bySpan.get(spanId)?.filter(({ metric }) => metric === pending.metric) ?? [];
    const [first] = current;
    if (!first)
      return [{ ...pending, state: 'skipped', ...(scored ? NOT_MONITORED : EXPIRED), details: undefined }];
    const job = jobs.get(first);
    const scores = job ? (await scoreJobs([job], { judging: forTrace })).flat() : current;
    return scores.map((score) => ({ ...score, inputHash: score.inputHash ?? first.inputHash }));
  }

  await Promise.all(
    cases.flatMap((caseRecord) =>
      caseRecord.scores
        .filter(isPending)
        .map(async (pending) =>
          onOutcome(pendingKey(caseRecord, pending), await outcomeOf(caseRecord.spanId, pending)),
        ),
    ),
  );
}
