// The form of a new run lives in the URL. What has not been chosen follows from the dataset and the server.
import type { MetricDescription } from '../../../../../functions/src/core/metrics/description.js';
import type { RunRequest } from '../../../../../functions/src/core/runs/run.js';
import { metricOfKey, withoutAlias } from '../../../../../functions/src/core/scores/keys.js';
import { MAX_SELECTED_CASES } from '../../../../../functions/src/core/support/field-limits.js';
import { isObject } from '../../../../../functions/src/core/support/json.js';
import type { ResponseOf } from '../../../../../sdk/client.js';
import { filterOf } from '../../../filters/filter.js';
import { oneOf, parseView, type View, wholeNumber } from '../../../lib/view.js';

export type Choices = ResponseOf<'GET /api/v1/run-options'> &
  ResponseOf<'GET /api/v1/datasets'> &
  ResponseOf<'GET /api/v1/metrics'>;

/** In the URL an empty list would be no choice at all, and so the default. */
export const NO_METRICS = '-';

type Reader = MetricDescription['inputs'][number] & { metric: string };

export interface RunForm {
  /** Where the outputs come from. */
  source: 'target' | 'dataset' | 'run';
  target?: string;
  run?: string;
  dataset?: string;
  datasetVersion?: number;
  /** Cases of stored traces, in place of a dataset. */
  traces?: RunRequest['traces'];
  metrics: string[];
  judged: boolean;
  /** What the target and the metrics read. Those of one name share its mapping. */
  inputs: { name: string; readers: Reader[] }[];
}

function inputsOf(metrics: MetricDescription[], ofTarget: Reader[]): RunForm['inputs'] {
  const readers = [
    ...ofTarget,
    ...metrics.flatMap((metric) => metric.inputs.map((input) => ({ ...input, metric: metric.name }))),
  ];
  return [...new Set(readers.map(({ name }) => name))].map((name) => ({
    name,
    readers: readers.filter((reader) => reader.name === name),
  }));
}

/** The target's input, and each field that its schema names. */
function targetInputs(target: Choices['targets'][number] | undefined): Reader[] {
  if (!target) return [];
  const fields = Object.entries(
    isObject(target.inputSchema?.properties) ? target.inputSchema.properties : {},
  );
  const reader = { metric: target.name, optional: false };
  return [
    { ...reader, name: 'input', description: 'What it is called with' },
    ...fields.map(([field]) => ({ ...reader, name: `input.${field}`, description: 'One field of that' })),
  ];
}

/** `hasOutputs` tells whether the dataset's first rows have any. */
export function draftOf(view: View, choices: Choices, hasOutputs: boolean): RunForm {
  const dataset = choices.datasets.find(({ id }) => id === view.dataset);
  // The server checks the filter, and says which value is wrong.
  const selected: RunForm['traces'] =
    view.traces === undefined
      ? undefined
      : { ...filterOf(parseView(view.traces)), limit: MAX_SELECTED_CASES };
  const callable =
    choices.targets.length > 0 && (dataset?.type !== 'raw' || dataset.target !== undefined || !hasOutputs);
  const source = oneOf(view.source, [
    view.run ? 'run' : callable ? 'target' : 'dataset',
    'target',
    'dataset',
    'run',
  ]);
  const traces = source === 'run' ? undefined : selected;
  const usualTarget = choices.targets.find(({ name }) => name === (traces?.flow ?? dataset?.target))?.name;
  const target = source === 'target' ? (view.target ?? usualTarget) : undefined;
  const failed = metricOfKey(choices.metrics, traces?.failing ?? '');
  const metrics =
    view.metrics?.split(',').filter((name) => name !== NO_METRICS) ??
    (failed ? [failed.name] : dataset?.metrics) ??
    choices.defaultMetrics;
  const described = choices.metrics.filter(({ name }) =>
    metrics.some((chosen) => withoutAlias(chosen) === name),
  );
  return {
    source,
    target,
    traces,
    run: source === 'run' ? view.run : undefined,
    dataset: traces ? undefined : view.dataset,
    datasetVersion: view.dataset && !traces ? wholeNumber(view.version) : undefined,
    metrics,
    judged: described.some(({ uses }) => uses.includes('judge')),
    inputs: inputsOf(described, targetInputs(choices.targets.find(({ name }) => name === target))),
  };
}

/** Undefined while the rows or the target are still to be chosen. */
export function requestOf(
  { source, judged, inputs, ...chosen }: RunForm,
  view: View,
): RunRequest | undefined {
  const rows = chosen.traces ?? chosen.dataset;
  const ready = { target: chosen.target && rows, dataset: rows, run: chosen.run };
  if (!ready[source]) return undefined;
  return {
    ...chosen,
    joinOn: chosen.run && chosen.dataset ? view.joinOn : undefined,
    judge: judged ? view.judge : undefined,
    repetitions: wholeNumber(view.repetitions),
    map: inputs.flatMap(({ name }) => (view[`map.${name}`] ? `${name}=${view[`map.${name}`]}` : [])),
  };
}
