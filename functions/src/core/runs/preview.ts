import { z } from 'zod';
import { isConversation, readTurns } from '../datasets/conversation.js';
import type { RawRow } from '../datasets/row.js';
import type { Models } from '../judges/providers/config.js';
import type { CatalogueMetric } from '../metrics/catalogue.js';
import { addEstimates, estimateCalls, estimateJudging, estimateSchema } from '../metrics/estimate.js';
import type { CaseRow } from '../metrics/fields.js';
import type { ScoreJob } from '../metrics/scoring.js';
import type { Prices } from '../prices/prices.js';
import { sum } from '../stats/intervals.js';
import { InputError } from '../support/errors.js';
import { plural } from '../support/text.js';
import { jobsOf } from './conversations/cases.js';
import { maxTurnsOf, needsSimulation } from './conversations/simulated-user.js';
import { metricsOwed, type Work } from './evaluation.js';
import { resetFailed } from './infer.js';
import { inputWarnings, skipsEveryRow } from './input-warnings.js';
import { parseMapping } from './mapping.js';
import type { RunRequest, RunRow } from './run.js';
import {
  lacksGroundTruth,
  mixedFlows,
  unreadAnswers,
  unsentConversation,
  unsentHistory,
} from './target-warnings.js';
import type { RunTarget } from './targets/target.js';

export const previewSchema = z.object({
  rows: z.number(),
  targetCalls: z.number(),
  estimate: estimateSchema,
  scoresNothing: z.boolean().describe('Every metric would skip every row. The warnings say why.'),
  warnings: z.array(z.string()),
});
export type RunPreview = z.infer<typeof previewSchema>;

/** Stand in for what a target has yet to make: an answer of 200 tokens, drawn from 1,000. */
const TYPICAL = { output: 'word '.repeat(160), context: ['word '.repeat(800)] };

/** For one call of a simulated user, halfway through a conversation. */
const SIMULATION = { tokens: 1200, replyTokens: 50 };

/** A conversation as it will be once it is played. A simulated one is taken to go on to its limit. */
function withTypicalTurns(row: CaseRow): CaseRow {
  const simulated = needsSimulation(row);
  const turns = simulated
    ? Array<RawRow>(maxTurnsOf(row)).fill({ input: 'word '.repeat(20) })
    : readTurns(row);
  return { ...row, simulated, turns: turns.map((turn) => ({ ...turn, ...TYPICAL, error: undefined })) };
}

/** What evaluating these rows would take, and what is doubtful about it. Calls nothing. */
export function previewRun(
  { target, map = [] }: RunRequest,
  given: RunRow[],
  work: Work,
  callee?: Pick<RunTarget, 'sendsHistory' | 'keepsTurnsApart'>,
  config?: Models & { prices?: Prices },
): RunPreview {
  const rows = work.retry && target !== undefined ? given.map(resetFailed) : given;
  const mapping = parseMapping(map);
  const toCome = Object.fromEntries([...mapping.keys()].map((name) => [name, TYPICAL.output]));
  const fields = rows.map((row) => {
    const own = work.fieldsOf(row);
    if (!row.awaitsTarget) return own;
    return isConversation(own) ? withTypicalTurns(own) : { ...toCome, ...TYPICAL, ...own };
  });
  const paid = { ...work, metrics: work.metrics.filter(({ metric }) => metric.paid) };
  function* jobs(): Generator<ScoreJob> {
    for (const [index, row] of rows.entries()) {
      for (const { metric } of metricsOwed(row, paid)) yield* jobsOf(metric, fields[index] ?? {});
    }
  }
  const called = fields.filter((_, at) => rows[at]?.awaitsTarget);
  const hasConversations = fields.some(isConversation);
  // Each metric with the cases that it would get, which differ only for conversations and for metrics of sessions.
  const uses = work.metrics.map(({ metric }): [CatalogueMetric, CaseRow[]] => {
    const own =
      hasConversations || metric.per === 'session' ? fields.flatMap((row) => jobsOf(metric, row)) : undefined;
    return [own?.[0]?.metric ?? metric, own?.map((job) => job.fields) ?? fields];
  });
  const metrics = uses.map(([metric]) => metric);
  const skipping = called.length > 0 ? [] : uses.flatMap((use) => skipsEveryRow(...use));
  const warnings = metrics.length > 0 ? [...skipping, ...inputWarnings(metrics, fields, mapping)] : [];
  if (called.length > 0)
    warnings.push(...uses.flatMap(([metric, cases]) => lacksGroundTruth([metric], cases)));
  if (target !== undefined) {
    const awaiting = rows.filter((row) => row.awaitsTarget);
    warnings.push(
      ...metrics.flatMap((metric) => unreadAnswers(target, metric, mapping)),
      ...mixedFlows(target, awaiting),
      ...(callee && !callee.sendsHistory ? unsentHistory(target, awaiting) : []),
      ...(callee?.keepsTurnsApart && called.some(isConversation) ? [unsentConversation(target)] : []),
    );
  }

  const callsOf = (row: CaseRow): number => (isConversation(row) ? readTurns(row).length : 1);
  const simulated = called.filter(({ simulated }) => simulated === true);
  const calls = sum(simulated.map(callsOf));
  if (simulated.length > 0) {
    if (config && !config.judge)
      throw new InputError(
        'A row with a `goal` is played by the judge as a simulated user, and the config has no `judge`.',
      );
    warnings.push(
      `The user is simulated by the judge in ${plural(simulated.length, 'conversation')}. Real users may ask otherwise.`,
    );
  }
  const simulation = { calls, tokens: calls * SIMULATION.tokens, replyTokens: SIMULATION.replyTokens };
  return {
    rows: rows.length,
    targetCalls: sum(called.map(callsOf)),
    estimate: addEstimates([
      estimateJudging(jobs(), config?.prices),
      estimateCalls(simulation, config?.judge, config?.prices),
    ]),
    scoresNothing: metrics.length > 0 && skipping.length === metrics.length,
    warnings,
  };
}
