import { MAX_CONCURRENCY, type RunRequest, runRequestSchema } from '../../functions/src/runs/run.js';
import { validate } from '../../functions/src/support/validate.js';
import { gitPosition } from './git.js';
import type { RunOptions } from './options.js';

/** Splits lists at their commas, except for a comma within one of the `known` names. */
export function metricNames(lists: string[], known: string[]): string[] {
  const withCommas = known.filter((name) => name.includes(',')).sort((a, b) => b.length - a.length);
  const names: string[] = [];
  for (let rest = `${lists.join(',')},`; rest !== '';) {
    const text = rest.trimStart();
    const name = withCommas.find((each) => text.startsWith(`${each},`)) ?? text.slice(0, text.indexOf(','));
    if (name.trim()) names.push(name.trim());
    rest = text.slice(name.length + 1);
  }
  return names;
}

/** What the flags ask for, rows aside. */
export async function requestOf(options: RunOptions, known: string[], target?: string): Promise<RunRequest> {
  const { name, map, joinOn, judge, repetitions, evaluators, batchSize } = options;
  const git = await gitPosition();
  const request = {
    name,
    target,
    map,
    joinOn,
    judge,
    repetitions,
    metrics: evaluators && metricNames(evaluators, known),
    // Genkit takes any batch size.
    concurrency: batchSize && Math.min(batchSize, MAX_CONCURRENCY),
    commit: options.commit ?? git.commit,
    branch: options.branch ?? git.branch,
  };
  return validate(runRequestSchema, request, 'options');
}
