// Holds a run's scores against people's labels, which come from a column or from reviews of its rows.
import { z } from 'zod';
import { findScore, metricOfKey, scoreKey } from '../scores/keys.js';
import { type Score, type ScoreValue, withoutEvidence } from '../scores/score.js';
import { areaUnderCurve } from '../stats/association.js';
import { ClusteredMean } from '../stats/clustered.js';
import { intervalSchema, sum } from '../stats/intervals.js';
import { groupBy } from '../support/collections.js';
import { plural } from '../support/text.js';
import { measureAgreement } from './agreement.js';
import {
  correct,
  correctionSchema,
  ENOUGH_LABELS,
  type LabelledCase,
  labelOf,
  predictionOf,
} from './corrected.js';
import { thresholdSchema } from './threshold.js';

export const labelledSchema = correctionSchema.extend({
  kappa: z.number().nullable(),
  kappaInterval: intervalSchema,
  auc: z
    .number()
    .nullable()
    .describe('The chance that a row labelled yes has a better score than one labelled no.'),
  spearman: z.number().nullable(),
  bestThreshold: thresholdSchema.optional(),
});
export type Labelled = z.infer<typeof labelledSchema>;

/** What is needed of a run's row and of its metrics. */
export interface LabelledRow {
  id: string;
  scores: Score[];
  reference?: unknown;
  columns?: Record<string, unknown>;
}

interface ScoredBy {
  metric: string;
  direction: 'higher' | 'lower';
  range?: [number, number];
}

export interface RowLabels {
  /** People's values for a row, under the name of a score. */
  valuesOf(row: LabelledRow, key: string): ScoreValue[];
  /** False for a row that somebody picked. It counts towards agreement, but not towards the corrected mean. */
  isRandom?(row: LabelledRow, key: string): boolean;
  noun: string;
  reviewThreshold?: number;
}

/** Enough of a score to hold it against a label. */
export function forLabels(score: Score): Score {
  return {
    ...withoutEvidence(score),
    turn: score.turn,
    details: score.details?.isExample ? { isExample: true } : undefined,
  };
}

/** The repetitions of a row are one case, with their mean as its score. */
function meanScore(scores: Score[]): Score | undefined {
  const [first] = scores;
  const predictions = scores.flatMap((score) => predictionOf(score) ?? []);
  if (!first || scores.length === 1 || predictions.length < scores.length) return first;
  const mean = sum(predictions) / scores.length;
  const mostly = (has: (score: Score) => unknown): boolean => 2 * scores.filter(has).length > scores.length;
  const passed = first.passed === undefined ? undefined : mostly(({ passed }) => passed);
  return {
    ...first,
    passed,
    value:
      typeof first.value === 'boolean' ? mean > 0.5 : typeof first.value === 'number' ? mean : first.value,
  };
}

function measure(
  groups: LabelledRow[][],
  key: string,
  metric: ScoredBy | undefined,
  source: RowLabels,
): Labelled {
  const settings = { direction: metric?.direction ?? 'higher', reviewThreshold: source.reviewThreshold };
  const all = groups.flatMap((rows, cluster) => {
    const [row] = rows;
    const score = meanScore(
      rows.flatMap(({ scores }) => findScore(scores, key) ?? []).filter(({ value }) => value !== undefined),
    );
    return row ? { row, cluster, score, values: source.valuesOf(row, key) } : [];
  });
  const given = all.filter(({ values }) => values.length > 0);
  const counted = given.filter(({ score }) => !score?.details?.isExample);

  const scored = all.flatMap(({ score }) => score ?? []);
  const known = scored.flatMap((score) => predictionOf(score) ?? []);
  const predictions = new ClusteredMean();
  for (const { cluster, score } of all)
    predictions.add(cluster, predictionOf(score) ?? (sum(known) / known.length || 0));
  const labelled = counted.flatMap(
    ({ row, cluster, score, values }): (LabelledCase & { isRandom: boolean })[] => {
      const label = labelOf(values, settings);
      const isYesOrNo =
        source.reviewThreshold !== undefined || values.every((value) => typeof value === 'boolean');
      const isRandom = source.isRandom?.(row, key) ?? true;
      return label === undefined
        ? []
        : [{ prediction: predictionOf(score), label, isYesOrNo, cluster, isRandom }];
    },
  );
  const ruled = scored.filter(({ passed }) => passed !== undefined);
  const kind =
    typeof scored[0]?.value === 'boolean'
      ? 'boolean'
      : typeof scored[0]?.value === 'string'
        ? 'category'
        : 'number';
  const passRate = ruled.length > 0 ? ruled.filter(({ passed }) => passed).length / ruled.length : undefined;
  const random = labelled.filter(({ isRandom }) => isRandom);
  const correction = correct(key, { predictions, kind, passRate, range: metric?.range }, random, source.noun);

  // Labels of 0 and 1 are yes and no, unless the metric gives just those numbers too.
  const isBinary = labelled.length > 0 && labelled.every(({ label }) => label === 0 || label === 1);
  const asIs = kind === 'number' && known.every((value) => value === 0 || value === 1);
  const rated = counted.map(({ score, values }) => ({
    score,
    values: isBinary && !asIs && source.reviewThreshold === undefined ? values.map(Boolean) : values,
  }));
  const { kappa, spearman, bestThreshold, unscored } = measureAgreement(rated, settings);
  const isFlipped =
    kind === 'number' &&
    settings.direction === 'lower' &&
    !(asIs && labelled.some(({ isYesOrNo }) => !isYesOrNo));
  const ranked = labelled.flatMap(({ prediction, label }) =>
    prediction === undefined || (label !== 0 && label !== 1)
      ? []
      : [[isFlipped ? -prediction : prediction, label === 1] as const],
  );
  const warnings = [
    ...correction.warnings,
    given.length > counted.length &&
      `Left out: ${plural(given.length - counted.length, 'row')} that the judge has as examples.`,
    unscored > 0 &&
      `The metric gave no score on ${plural(unscored, 'labelled row')}. Those count in the corrected mean, but not in kappa or AUC.`,
    random.length < labelled.length &&
      `${plural(labelled.length - random.length, 'row')} did not come from the review queue, so they count in kappa and AUC alone.`,
    counted.length > labelled.length &&
      'Labels that are categories have no mean, so they count in kappa alone.',
    random.length > 0 &&
      random.length < ENOUGH_LABELS &&
      `With under ${ENOUGH_LABELS} labels, the interval may be too narrow.`,
  ];
  return {
    ...correction,
    labels: counted.length,
    kappa: kappa?.value ?? null,
    kappaInterval: kappa?.interval ?? null,
    auc: correction.scale === 'share' || isBinary ? areaUnderCurve(ranked) : null,
    spearman: spearman?.value ?? null,
    bestThreshold,
    warnings: warnings.filter((warning) => typeof warning === 'string'),
  };
}

/** One result for each name of a score that the rows have. */
export function measureLabelled(rows: LabelledRow[], metrics: ScoredBy[], source: RowLabels): Labelled[] {
  const groups = [...groupBy(rows, ({ id }) => id).values()];
  const keys = new Set<string>();
  for (const { scores } of rows)
    for (const score of scores) if (score.value !== undefined) keys.add(scoreKey(score));
  const named = metrics.map((each) => ({ ...each, name: each.metric }));
  return [...keys].map((key) => measure(groups, key, metricOfKey(named, key), source));
}
