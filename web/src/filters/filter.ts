import { formatCondition } from '../../../functions/src/core/filters/condition.js';
import type { FilterText } from '../../../functions/src/core/filters/filter.js';
import type { Aggregate } from '../../../functions/src/core/scores/aggregate.js';
import { conditionsOf, type View } from '../lib/view.js';

export const TEXTS = { release: 'Release', label: 'Label', sessionId: 'Session', userId: 'User' };
export const TIMES = { from: 'From', to: 'Before' };
const NAMES = ['flow', 'failing', 'has', 'origin', 'where', 'q', ...Object.keys({ ...TEXTS, ...TIMES })];

/** The part of a view that is its filter, for a link to another page. */
export function filterViewOf(view: View): View {
  return Object.fromEntries(NAMES.flatMap((name) => (view[name] ? [[name, view[name]]] : [])));
}

/** The filter as the API takes it. The server checks the values, and says which one is wrong. */
export function filterOf(view: View): FilterText {
  return { ...filterViewOf(view), ...(view.where && { where: conditionsOf(view) }) };
}

/** Links from version 0.1.0 call the order `worst`. */
export function sortOf(view: View): string | undefined {
  return view.sort ?? view.worst;
}

/** The choices of order that these scores give. Categories without a pass rule have no worst. */
export function worstFirstOptions(aggregates: Aggregate[]): [name: string, label: string][] {
  return aggregates
    .filter(({ mean, passRate }) => mean !== null || passRate)
    .map(({ metric }) => [metric, `Worst ${metric} first`]);
}

/** What a trace's address carries along, so that the way back leads to the same list. */
export function listViewOf(view: View): View {
  return { ...filterViewOf(view), sort: sortOf(view) };
}

export function withCondition(view: View, condition: string): View {
  return { ...view, where: [...new Set([...conditionsOf(view), condition])].join('\n') };
}

/** The view, narrowed to the cases that have this value of a dimension or a field, or with null have none. */
export function withValue(view: View, name: string, value: string | null): View {
  if (value !== null && (name === 'flow' || Object.hasOwn(TEXTS, name))) return { ...view, [name]: value };
  return withCondition(view, formatCondition({ name, operator: '=', value: value ?? undefined }));
}
