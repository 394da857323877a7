import type { Score } from './score.js';

/** The name under which a score is aggregated, compared and gated. */
export function scoreKey(score: Pick<Score, 'metric' | 'name'>): string {
  return score.name === undefined ? score.metric : `${score.metric}/${score.name}`;
}

/** Runs keep a metric's name as it was given, so `genkitEval/regex` in one may be `regex` in another. */
export function withoutAlias(name: string): string {
  return name.replace(/^genkit(Eval)?\//, '');
}

/** Whether a score key is that of the metric, or of one of its named scores. */
export function belongsTo(key: string, metric: string): boolean {
  return `${withoutAlias(key)}/`.startsWith(`${withoutAlias(metric)}/`);
}

/** The metric that gives the score of this key. A metric may have a slash in its name, so the longest name wins. */
export function metricOfKey<T extends { name: string }>(metrics: readonly T[], key: string): T | undefined {
  return (
    metrics.find(({ name }) => name === key) ??
    metrics
      .filter(({ name }) => belongsTo(key, name))
      .sort((a, b) => withoutAlias(b.name).length - withoutAlias(a.name).length)[0]
  );
}

/** The item of exactly that name, or else one that goes by an alias of it. */
export function findByMetric<T extends { metric: string }>(items: readonly T[], name: string): T | undefined {
  return (
    items.find(({ metric }) => metric === name) ??
    items.find(({ metric }) => withoutAlias(metric) === withoutAlias(name))
  );
}

/** One score for the turns of a conversation: their mean, which passes if they all do. Categories are listed. */
function overTurns(first: Score, scores: Score[]): Score {
  const scored = scores.filter(({ value }) => value !== undefined);
  const [one] = scored;
  if (!one) return first;
  const values = scored.map(({ value }) => value);
  const mean = values.reduce<number>((total, value) => total + Number(value), 0) / values.length;
  const isSame = values.every((value) => value === one.value);
  const worst =
    scores.find(({ passed }) => passed === false) ?? scores.find(({ state }) => state !== 'scored');
  return {
    ...one,
    turn: undefined,
    value: isSame ? one.value : values.some((value) => typeof value === 'string') ? values.join(', ') : mean,
    passed: one.passed === undefined ? undefined : scored.every(({ passed }) => passed),
    reason: `Over ${scored.length} of ${scores.length} turns.${worst ? ` Turn ${worst.turn}: ${worst.reason ?? 'it failed.'}` : ''}`,
    details: undefined,
  };
}

/** A metric that gave no score on a case could not name one, so its state stands for all of its names. */
export function findScore(scores: Score[], key: string): Score | undefined {
  const standsIn = ({ metric, name, state }: Score): boolean =>
    name === undefined && state !== 'scored' && key.startsWith(`${metric}/`);
  const found = scores.find((score) => scoreKey(score) === key) ?? scores.find(standsIn);
  if (found?.turn === undefined) return found;
  return overTurns(
    found,
    scores.filter((score) => scoreKey(score) === key || standsIn(score)),
  );
}
