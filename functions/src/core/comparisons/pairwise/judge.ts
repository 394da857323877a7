// Asks a judge which of two runs' outputs is the better, where there is no reference to hold each against.
import { z } from 'zod';
import type { Judging } from '../../judges/judging.js';
import { reasonSchema } from '../../judges/prompts/scale.js';
import type { ModelConfig } from '../../judges/providers/config.js';
import { type CatalogueMetric, createCatalogue } from '../../metrics/catalogue.js';
import { toDefinition } from '../../metrics/entry.js';
import { defineMetric } from '../../metrics/metric.js';
import { type ScoreJob, scoreJobs } from '../../metrics/scoring.js';
import type { RunRow } from '../../runs/run.js';
import { formatInterval, formatPercent } from '../../scores/format.js';
import { intervalSchema } from '../../stats/intervals.js';
import { canonicalJson } from '../../support/json.js';
import { plural } from '../../support/text.js';
import type { findPairs } from './pairs.js';
import { winRateOf } from './win-rate.js';

export const DEFAULT_CRITERION =
  'The better answer does what the input asks, exactly and correctly. Where both do, it is the more helpful one.';

const OUTCOMES = ['candidate', 'baseline', 'tie', 'flipped', 'same', 'errored'] as const;
type PairOutcome = (typeof OUTCOMES)[number];

export const pairwiseSchema = z.object({
  criterion: z.string(),
  /** How many rows could be judged, and how many of those were. */
  pairs: z.number(),
  judged: z.number(),
  /** `flipped`: the verdict changed with the order. `same`: the outputs are equal, so nobody was asked. Both are ties. */
  counts: z.record(z.enum(OUTCOMES), z.number()),
  winRate: z.number().nullable().describe("The candidate's share of wins, with a tie as half of one."),
  interval: intervalSchema,
  verdict: z.enum(['better', 'worse', 'unclear']),
  summary: z.string(),
  rows: z.array(z.object({ id: z.string(), outcome: z.enum(OUTCOMES), reason: z.string().optional() })),
  warnings: z.array(z.string()),
});
export type Pairwise = z.infer<typeof pairwiseSchema>;

const replySchema = z.object({
  reason: reasonSchema,
  better: z.preprocess(
    (value) =>
      typeof value === 'string'
        ? value
            .trim()
            .toLowerCase()
            .replace(/^answer[ _]?/, '')
        : value,
    z.enum(['a', 'b', 'tie']),
  ),
});

function pairwiseMetric(criterion: string, judge: ModelConfig | undefined): CatalogueMetric {
  const prompt = `You compare two answers of an application to one input. Apply this criterion and nothing else; their order, \
length and confidence earn no credit.

${criterion}

In "reason", give the evidence in one to three sentences. Then give "better": "a" for answer_a, "b" for answer_b, or "tie".`;
  const optional = { optional: true };
  const metric = defineMetric({
    name: 'pairwise',
    version: '1',
    prompt,
    calls: 2,
    background: ['history'],
    inputs: { input: optional, reference: optional, baseline: {}, candidate: {} },
    async score({ input, reference, baseline, candidate }: Record<string, unknown>, { ask }) {
      const inOrder = (a: unknown, b: unknown): Promise<z.infer<typeof replySchema>> =>
        ask({
          instructions: prompt,
          data: { input, reference, answer_a: a, answer_b: b },
          schema: replySchema,
        });
      const [first, second] = [await inOrder(baseline, candidate), await inOrder(candidate, baseline)];
      const value = outcomeOf(first.better, second.better);
      return {
        value,
        reason: `With the baseline as A: ${first.reason} With the candidate as A: ${second.reason}`,
      };
    },
  });
  // It is ours, so it runs in this process as the built-ins do.
  return { ...createCatalogue([toDefinition(metric)], { judge }).find('pairwise'), builtIn: true };
}

/** From the verdict with the baseline first, and that with the candidate first. */
export function outcomeOf(first: 'a' | 'b' | 'tie', second: 'a' | 'b' | 'tie'): PairOutcome {
  if (first === 'tie' && second === 'tie') return 'tie';
  return first === 'b' && second === 'a'
    ? 'candidate'
    : first === 'a' && second === 'b'
      ? 'baseline'
      : 'flipped';
}

export interface PairwiseQuestion {
  criterion: string;
  judge: ModelConfig | undefined;
  /** The baseline's rows and the candidate's, by id. They hold at least the first `limit` of `found`. */
  rows: readonly [Map<string, RunRow>, Map<string, RunRow>];
  limit: number;
  found: ReturnType<typeof findPairs>;
}

/** One job for each pair whose outputs differ. */
export function pairJobs({
  criterion,
  judge,
  found,
  rows,
  limit,
}: PairwiseQuestion): (ScoreJob & { id: string })[] {
  const metric = pairwiseMetric(criterion, judge);
  return found.ids.slice(0, limit).flatMap((id) => {
    const [before, after] = [rows[0].get(id), rows[1].get(id)];
    if (!before || !after || canonicalJson(before.output) === canonicalJson(after.output)) return [];
    const { input, reference, history } = after;
    const traceIds = [...(before.traceIds ?? []), ...(after.traceIds ?? [])];
    return {
      id,
      metric,
      fields: { input, reference, history, traceIds, baseline: before.output, candidate: after.output },
    };
  });
}

export async function judgePairs(question: PairwiseQuestion, judging: Judging): Promise<Pairwise> {
  const { criterion, found, limit } = question;
  const ids = found.ids.slice(0, limit);
  const jobs = pairJobs(question);
  const scores = new Map((await scoreJobs(jobs, { judging })).map(([score], at) => [jobs[at]?.id, score]));
  const rows = ids.map((id): Pairwise['rows'][number] => {
    const score = scores.get(id);
    return {
      id,
      outcome: score ? ((score.value as PairOutcome | undefined) ?? 'errored') : 'same',
      reason: score?.reason,
    };
  });
  const counts = Object.fromEntries(
    OUTCOMES.map((outcome) => [outcome, rows.filter((row) => row.outcome === outcome).length]),
  ) as Pairwise['counts'];
  const judged = rows.length - counts.errored;
  const rate = winRateOf(counts.candidate, counts.baseline, judged);
  const asked = judged - counts.same;
  const warnings = [
    ids.length < found.ids.length &&
      `These are a random ${ids.length} of the ${plural(found.ids.length, 'pair')}.`,
    counts.errored > 0 &&
      `The judge gave no verdict on ${plural(counts.errored, 'pair')}, which count in no figure. ${rows.find(({ outcome }) => outcome === 'errored')?.reason}`,
    counts.flipped > asked / 3 &&
      `The judge changed its verdict with the order on ${counts.flipped} of ${plural(asked, 'pair')}. It may not be able to tell these outputs apart, so a rate near 50% does not show that they are equal.`,
  ];
  const lead = {
    better: 'The judge prefers the candidate',
    worse: 'The judge prefers the baseline',
    unclear: 'Neither run is clearly preferred',
  }[rate.verdict];
  const summary =
    rate.winRate === null
      ? 'No pair was judged.'
      : `${lead}: the candidate's win rate is ${formatPercent(rate.winRate)} (95% interval ${formatInterval(rate.interval, formatPercent)}). It won ${counts.candidate}, lost ${counts.baseline} and tied ${judged - counts.candidate - counts.baseline}.`;
  return {
    criterion,
    pairs: found.ids.length,
    judged,
    counts,
    ...rate,
    summary,
    rows,
    warnings: [...warnings.filter((warning) => typeof warning === 'string'), ...found.warnings],
  };
}
