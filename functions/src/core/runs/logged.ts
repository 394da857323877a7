import { runAggregate } from '../metrics/logged.js';
import { jobsOf } from './conversations/cases.js';
import type { Work } from './evaluation.js';
import type { Run, RunRow } from './run.js';

export type Logs = Pick<Run, 'logged' | 'loggedDetails'>;

/** Runs the metrics' own `aggregate` functions. What other metrics logged `before` is kept. */
export async function logMetrics(rows: RunRow[], { metrics, fieldsOf }: Work, before: Logs): Promise<Logs> {
  const isOthers = ({ metric }: { metric: string }): boolean => !metrics.some(({ name }) => name === metric);
  const logs = {
    logged: before.logged.filter(isOthers),
    loggedDetails: before.loggedDetails.filter(isOthers),
  };
  for (const { name, metric } of metrics.filter((each) => each.metric.aggregate)) {
    const scored = rows.flatMap((row) =>
      jobsOf(metric, fieldsOf(row)).map(({ fields, turn }) => ({
        fields,
        scores: row.scores.flatMap((score) =>
          score.metric === name && score.turn === turn ? { ...score, metric: metric.name } : [],
        ),
      })),
    );
    const { logged, ...rest } = await runAggregate(metric, scored);
    for (const [key, value] of Object.entries(logged)) logs.logged.push({ metric: name, key, value });
    if (rest.details || rest.error) logs.loggedDetails.push({ metric: name, ...rest });
  }
  return logs;
}

/** Keys are as logged, except that one which several metrics logged becomes `metric/key`. */
export function loggedByKey({ logged }: Logs): Record<string, number> {
  const counts = new Map<string, number>();
  for (const { key } of logged) counts.set(key, (counts.get(key) ?? 0) + 1);
  return Object.fromEntries(
    logged.map(({ metric, key, value }) => [counts.get(key) === 1 ? key : `${metric}/${key}`, value]),
  );
}
