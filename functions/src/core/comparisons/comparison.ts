import { z } from 'zod';
import { aggregateSchema } from '../scores/aggregate.js';
import { intervalSchema } from '../stats/intervals.js';

export const metricComparisonSchema = z.object({
  metric: z.string(),
  direction: z.enum(['higher', 'lower']),
  /** What was compared. Categories can be compared only through a pass rule. */
  on: z.enum(['mean', 'passRate']).nullable(),
  /** Each run's own aggregate, over all of its rows. */
  baseline: aggregateSchema.optional(),
  candidate: aggregateSchema.optional(),
  /** Rows that both runs scored. The figures below are over these alone. */
  pairs: z.number(),
  baselineMean: z.number().nullable(),
  candidateMean: z.number().nullable(),
  /** Candidate minus baseline. */
  difference: z.number().nullable(),
  interval: intervalSchema,
  test: z.enum(['mcnemar', 'paired-t', 'sign']).nullable(),
  p: z.number().nullable(),
  /** After Holm's adjustment for the number of metrics tested. The verdict rests on this. */
  adjustedP: z.number().nullable(),
  verdict: z.enum(['better', 'worse', 'unclear']),
  improved: z.number(),
  worsened: z.number(),
  /** Rows of both runs that only the baseline scored, and that only the candidate scored. */
  lost: z.number(),
  gained: z.number(),
  warnings: z.array(z.string()),
});
export type MetricComparison = z.infer<typeof metricComparisonSchema>;

export const rowChangeSchema = z.object({
  id: z.string(),
  /** Means over the row's repetitions; null where that run did not score it. */
  changes: z.array(
    z.object({ metric: z.string(), baseline: z.number().nullable(), candidate: z.number().nullable() }),
  ),
});
export type RowChange = z.infer<typeof rowChangeSchema>;

export interface Comparison {
  metrics: MetricComparison[];
  /** Dollars a row, where both runs have costs. It is tested by itself, and holds up no gate that does not name it. */
  cost?: MetricComparison;
  /** Largest change first. Both runs scored these. */
  worse: RowChange[];
  better: RowChange[];
  /** Rows of both runs that only one of them scored, which says nothing about which did better. */
  scoredInOne: RowChange[];
  /** The ids of rows that the other run lacks. */
  onlyBaseline: string[];
  onlyCandidate: string[];
  warnings: string[];
}
