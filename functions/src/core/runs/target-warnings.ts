// What would make a run's numbers say less about its target than they seem to, told before it starts.
import { caseSchema, inputToSend } from '../cases/case.js';
import type { CatalogueMetric } from '../metrics/catalogue.js';
import type { CaseRow } from '../metrics/fields.js';
import { InputError } from '../support/errors.js';
import { asText, own } from '../support/json.js';
import { cap, plural } from '../support/text.js';
import { whyAllSkipped } from './input-warnings.js';
import { type Mapping, readsOutputs } from './mapping.js';
import type { RunRow } from './run.js';
import { FROM_TRACE } from './trace-wait.js';

/** Refuses a mapping that gives a metric something else where it expects the target's answer. */
export function unreadAnswers(target: string, metric: CatalogueMetric, mapping: Mapping): string[] {
  const inputs = Object.entries(metric.inputs).map(([name, { aliases = [] }]) => [name, ...aliases]);
  const isReplaced = (name: string): boolean => mapping.has(name) && !readsOutputs(mapping.get(name));
  const replaced = inputs.find((names) => names.includes('output'))?.find(isReplaced);
  if (replaced !== undefined) {
    throw new InputError(
      `${metric.name} would score the mapped "${replaced}" in place of the answers of ${target}. Remove that mapping, or map it from \${run.outputs}.`,
    );
  }
  const isFromTarget = (name: string): boolean =>
    mapping.has(name)
      ? !isReplaced(name)
      : Object.hasOwn(caseSchema.shape, name) && name !== 'input' && name !== 'reference';
  // A metric may read more than it declares, so this is certain only of one that was given all of its inputs by hand.
  return inputs.some((names) => names.some(isReplaced)) && !inputs.flat().some(isFromTarget)
    ? [`No input of ${metric.name} comes from ${target}. To score its answers, map one from \${run.outputs}.`]
    : [];
}

/** A flow gets only its input. If the app keeps the earlier turns itself, a replay begins a new conversation. */
export function unsentHistory(target: string, rows: RunRow[]): string[] {
  const count = rows.filter((row) => {
    const [turn] = row.history ?? [];
    return turn && !JSON.stringify([inputToSend(row)]).includes(JSON.stringify(turn.content).slice(1, -1));
  }).length;
  if (count === 0) return [];
  return [
    `The input of ${plural(count, 'row')} does not hold their earlier turns, so ${target} will answer without them. If it takes them, map a field such as "input.history" to \${data.history}.`,
  ];
}

export function unsentConversation(target: string): string {
  return `The body of ${target} has neither \${history} nor \${sessionId}, so it will answer each turn without the earlier ones.`;
}

export function mixedFlows(target: string, rows: RunRow[]): string[] {
  const flows = new Set(
    rows.flatMap(({ columns }) => (own(columns, 'caseKey') ? asText(own(columns, 'flow')) : [])),
  );
  if (flows.size < 2) return [];
  return [
    `The rows are cases of ${flows.size} flows (${cap([...flows].join(', '), 200)}), and all are sent to ${target}.`,
  ];
}

/** A target gives no ground truth, so it is known before the first call that a metric will find none. */
export function lacksGroundTruth(metrics: CatalogueMetric[], rows: CaseRow[]): string[] {
  const toCome = Object.fromEntries([...FROM_TRACE, 'latencyMs'].map((name) => [name, ['Not known yet.']]));
  function* completed(): Generator<CaseRow> {
    for (const row of rows) yield { ...toCome, ...row };
  }
  return metrics.flatMap((metric) => {
    const reason = whyAllSkipped(metric, completed());
    return reason === undefined
      ? []
      : `${metric.name} would skip every row, unless an extractor gives what it lacks. ${reason}`;
  });
}
