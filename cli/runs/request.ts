import { execFile } from 'node:child_process';
import { promisify } from 'node:util';
import { COST } from '../../functions/src/core/prices/cost.js';
import { MAX_CONCURRENCY, type RunRequest, runRequestSchema } from '../../functions/src/core/runs/run.js';
import { validate } from '../../functions/src/core/support/schemas.js';
import { filterOf } from '../traces/filter-options.js';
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
  const {
    name,
    map,
    joinOn,
    judge,
    repetitions,
    evaluators,
    batchSize,
    min = [],
    max = [],
    margin = [],
  } = options;
  const gatesCost = [...min, ...max, ...margin].some(({ metric }) => metric === COST);
  const git = await gitPosition();
  const request = {
    name,
    target,
    map,
    traces: options.fromTraces ? { ...filterOf(options), limit: options.maxRows } : undefined,
    joinOn,
    judge,
    repetitions,
    labels: options.labels,
    labelThreshold: options.labelThreshold,
    metrics: evaluators && metricNames(evaluators, known),
    // Genkit takes any batch size.
    concurrency: batchSize && Math.min(batchSize, MAX_CONCURRENCY),
    waitForTraces: options.waitForTraces ?? (gatesCost || undefined),
    commit: options.commit ?? git.commit,
    branch: options.branch ?? git.branch,
  };
  return validate(runRequestSchema, request, 'options');
}

/** The commit and branch of the working directory, as far as there are any. */
export async function gitPosition(): Promise<Pick<RunRequest, 'commit' | 'branch'>> {
  const { stdout } = await promisify(execFile)('git', ['rev-parse', 'HEAD', '--abbrev-ref', 'HEAD']).catch(
    () => ({ stdout: '' }),
  );
  const [commit, checkedOut] = stdout.split('\n');
  // CI checks out a commit, and names the branch only in its environment.
  const { GITHUB_HEAD_REF, GITHUB_REF_NAME, CI_COMMIT_REF_NAME } = process.env;
  const branch =
    checkedOut === 'HEAD' ? GITHUB_HEAD_REF || GITHUB_REF_NAME || CI_COMMIT_REF_NAME : checkedOut;
  return { commit: commit || undefined, branch: branch?.slice(0, 200) || undefined };
}
