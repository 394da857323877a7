import pLimit from 'p-limit';
import { cap } from '../../support/text.js';
import type { Score } from '../score.js';
import { BadReply, Held } from './failures.js';
import type { JudgeTools, Judging, PaidJob } from './judging.js';
import type { Hold } from './ledger.js';
import { createPayer, type PaidCall, type Payee, type PayerOptions } from './payer.js';
import { createTools } from './tools.js';

const MAX_KEPT_REPLY = 2000;

/** For one run or one batch: once it has given up on a model, it does not ask that model again. */
export function createJudging(options: PayerOptions): Judging {
  const pay = createPayer(options);
  // Jobs queue as well as calls, so that a job's time limit does not run while thousands wait before it.
  const turn = pLimit(options.budget.concurrency);

  async function score(job: PaidJob, run: (tools: JudgeTools) => Promise<Score[]>): Promise<Score[]> {
    let judge: Score['judge'];
    let hold: Hold | undefined;
    let badReply: string | undefined;

    const payee: Payee = {
      traceIds: traceIdsOf(job),
      onReply({ model, inputTokens, outputTokens }, cached) {
        judge = {
          model: judge?.model ?? model,
          inputTokens: inputTokens + (judge?.inputTokens ?? 0),
          outputTokens: outputTokens + (judge?.outputTokens ?? 0),
          ...(cached && (!judge || judge.cached) && { cached }),
        };
      },
    };
    const payForJob = <T>(call: PaidCall<T>): Promise<T> =>
      pay(call, payee).catch((error: unknown) => {
        if (error instanceof Held) hold = error.hold;
        if (error instanceof BadReply) badReply = cap(error.reply, MAX_KEPT_REPLY);
        throw error;
      });

    const scores = await run(createTools(job.metric, payForJob));
    // Even if the metric caught the error: whatever it fell back on is not a verdict.
    if (hold) return [heldScore(job, hold)];
    return scores.map((score, index) => ({
      ...score,
      // The tokens go on one score, so that adding them up counts them once.
      ...(judge && { judge: index === 0 ? judge : { ...judge, inputTokens: 0, outputTokens: 0 } }),
      ...(badReply !== undefined &&
        score.state === 'errored' && { details: { ...score.details, reply: badReply } }),
    }));
  }

  /** Nothing comes back to a run's row, so there a score that is held up is an error. */
  function heldScore({ metric }: PaidJob, { reason, ...details }: Hold): Score {
    const state = options.account === 'monitors' ? 'pending' : 'errored';
    return { metric: metric.name, version: metric.version, state, reason, details };
  }

  return { score: (job, run) => turn(score, job, run) };
}

function traceIdsOf({ fields: { traceIds } }: PaidJob): string[] {
  if (!Array.isArray(traceIds)) return [];
  return traceIds.filter((id): id is string => typeof id === 'string' && id.length <= 128).slice(0, 100);
}
