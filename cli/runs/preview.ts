import { jsonBytes } from '../../functions/src/core/datasets/pages.js';
import { addEstimates, describeEstimate } from '../../functions/src/core/metrics/estimate.js';
import { fieldsReader } from '../../functions/src/core/runs/plan.js';
import { previewRun, type RunPreview } from '../../functions/src/core/runs/preview.js';
import type { RunRequest, RunRow } from '../../functions/src/core/runs/run.js';
import { plural } from '../../functions/src/core/support/text.js';
import type { Client } from '../../sdk/client.js';
import { confirmSpending } from '../budget/judging.js';
import { note, print, printJson } from '../output/print.js';
import type { Assignment } from './assign.js';
import type { SpendingOptions } from './options.js';

const SAMPLE_BYTES = 4 * 2 ** 20;

/** The server estimates its own metrics, on every so many of the rows if they are more than a request holds. */
export async function previewAssignment(
  client: Client,
  { config, metrics, target, serverMetrics, serverTarget }: Assignment,
  request: RunRequest,
  rows: RunRow[],
  retry = false,
): Promise<RunPreview> {
  const here = previewRun(
    request,
    rows,
    { metrics, retry, fieldsOf: fieldsReader(request) },
    target,
    // The server's judge plays the user where the server calls the target.
    serverTarget && !config.judge ? undefined : config,
  );
  if (serverMetrics.length === 0 && !serverTarget) return here;
  const step = Math.ceil(rows.reduce((bytes, row) => bytes + jsonBytes(row), 0) / SAMPLE_BYTES);
  const sample = rows.filter((_row, index) => index % step === 0);
  const body = {
    target: serverTarget ? request.target : undefined,
    judge: request.judge,
    map: request.map,
    metrics: serverMetrics,
    sample,
    retry,
  };
  const { estimate, warnings } = await client.request('POST /api/v1/run-previews', { body });
  // Where metrics run on both sides, a mapping that is unused on one may be used on the other.
  return {
    ...here,
    estimate: addEstimates([here.estimate, { ...estimate, times: rows.length / sample.length }]),
    warnings: metrics.length > 0 ? here.warnings : [...new Set([...here.warnings, ...warnings])],
  };
}

/** Tells what is about to be spent, and says whether to go ahead. */
export async function approve(
  { rows, targetCalls, estimate, warnings }: RunPreview,
  metrics: string[],
  { dryRun, force, json }: SpendingOptions,
): Promise<boolean> {
  for (const warning of warnings) note(`Warning: ${warning}`);
  if (!dryRun) {
    await confirmSpending(estimate, force);
    return true;
  }
  if (json) printJson({ rows, targetCalls, metrics, estimate, warnings });
  else {
    print(`${plural(rows, 'row')}; metrics: ${metrics.join(', ') || 'none'}.`);
    print(
      `It would take ${targetCalls > 0 ? `${plural(targetCalls, 'call')} of the target, and ` : ''}${describeEstimate(estimate)}.`,
    );
  }
  return false;
}
