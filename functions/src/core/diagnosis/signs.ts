// A sign is something that is true of a case or not, such as "`lookup` returned nothing" or "its tenant is acme".
import { type StepSummary, unpackSteps } from '../cases/summary/summary.js';
import { addTo } from '../support/collections.js';
import type { Cohorts, DiagnosedCase } from './cohorts.js';

/** Where signs name the same cases, the earlier one is the likelier cause, and the later ones its symptoms. */
export const SIGN_TYPES = [
  'failed',
  'empty',
  'model',
  'missing',
  'calls',
  'results',
  'group',
  'ran',
  'size',
  'setting',
] as const;
export type SignType = (typeof SIGN_TYPES)[number];

export interface Sign {
  /** A `group` says who is asking. A `setting` is the app's own doing, such as its release. */
  type: SignType;
  /** Of the step or the dimension. */
  name: string;
  /** The group or the model. */
  value?: string | null;
  /** A bound on the step's calls, results or size. */
  bound?: { atLeast: number } | { atMost: number };
  /** The cases that have the sign are those in any of these lists, or with `isOthers` those in none. */
  lists: number[][];
  isOthers?: boolean;
}

/** The rows of each value of one dimension. */
export type Grouping = Map<string | null, number[]>;

export interface Signs {
  signs: Sign[];
  /** The dimensions that say who is asking. */
  groupings: Grouping[];
}

/** A sign that fewer cases have, or lack, could show nothing. */
export const MIN_CASES = 5;

export function isOfStep({ type }: Sign): boolean {
  return type !== 'group' && type !== 'setting';
}

export function isRelease({ type, name }: Pick<Sign, 'type' | 'name'>): boolean {
  return type === 'setting' && name === 'release';
}

/** Many frameworks name the step of a model call after its model. */
export function isNamedAfterModel({ name, model }: Pick<StepSummary, 'name' | 'model'>): boolean {
  return model !== undefined && name.includes(model);
}

/** 1 for each row that has the sign. */
export function markRows({ lists, isOthers }: Sign, count: number): Uint8Array {
  const marks = new Uint8Array(count).fill(isOthers ? 1 : 0);
  for (const list of lists) for (const row of list) marks[row] = isOthers ? 0 : 1;
  return marks;
}

export function countRows(lists: number[][]): number {
  return lists.reduce((count, list) => count + list.length, 0);
}

/** Larger amounts are rounded down to one of these times a power of ten, so that a step has few signs. */
const ROUND_AMOUNTS = [7, 5, 3, 2, 1.5, 1];

function levelOf(amount: number): number {
  if (amount <= 10) return amount;
  const power = 10 ** Math.floor(Math.log10(amount));
  return power * (ROUND_AMOUNTS.find((round) => amount >= round * power) ?? 1);
}

const MEASURES = ['calls', 'results', 'size'] as const;

interface StepRows extends Record<(typeof MEASURES)[number], Map<number, number[]>> {
  failed: number[];
  models: Map<string, number[]>;
}

function rowsOfSteps({ cases }: Cohorts): { steps: Map<string, StepRows>; cut: number[] } {
  const steps = new Map<string, StepRows>();
  const cut: number[] = [];
  cases.forEach((each, row) => {
    const summary = unpackSteps(each.steps ?? '');
    if (summary.isCut) cut.push(row);
    for (const step of summary.steps) {
      if (step.name === '') continue;
      let rows = steps.get(step.name);
      if (!rows) {
        rows = { calls: new Map(), results: new Map(), size: new Map(), failed: [], models: new Map() };
        steps.set(step.name, rows);
      }
      addTo(rows.calls, levelOf(step.calls), row);
      if (step.results !== undefined) addTo(rows.results, levelOf(step.results), row);
      if (step.size !== undefined) addTo(rows.size, levelOf(step.size), row);
      if (step.error !== undefined) rows.failed.push(row);
      if (step.model !== undefined) addTo(rows.models, step.model, row);
    }
  });
  return { steps, cut };
}

function boundsOn(type: SignType, name: string, byLevel: Map<number, number[]>): Sign[] {
  const levels = [...byLevel].sort(([a], [b]) => a - b);
  const lists = levels.map(([, rows]) => rows);
  return levels.slice(1).flatMap(([level], at): Sign[] => [
    { type, name, bound: { atLeast: level }, lists: lists.slice(at + 1) },
    // Below a rounded level, only that level itself is known to be a bound.
    {
      type,
      name,
      bound: { atMost: level <= 10 ? (levels[at]?.[0] ?? 0) : level - 1 },
      lists: lists.slice(0, at + 1),
    },
  ]);
}

function signsOfStep(name: string, rows: StepRows, cut: number[]): Sign[] {
  const ran = [...rows.calls.values()];
  if (countRows(ran) < MIN_CASES) return [];
  const empty = rows.results.get(0) ?? [];
  const isModel = [...rows.models.keys()].some((model) => isNamedAfterModel({ name, model }));
  const presence: Sign[] = [
    { type: 'ran', name, lists: ran },
    {
      type: 'missing',
      name,
      lists: [...ran, cut.length > 0 ? without(cut, ran.flat()) : []],
      isOthers: true,
    },
  ];
  return [
    { type: 'failed', name, lists: [rows.failed] },
    // A step that never returns anything is not meant to.
    { type: 'empty', name, lists: empty.length + rows.failed.length < countRows(ran) ? [empty] : [] },
    ...[...rows.models].map(([value, own]): Sign => ({ type: 'model', name, value, lists: [own] })),
    ...(isModel ? [] : presence),
    ...MEASURES.flatMap((measure) => boundsOn(measure, name, rows[measure])),
  ];
}

function without(rows: number[], others: number[]): number[] {
  const known = new Set(others);
  return rows.filter((row) => !known.has(row));
}

function groupingBy({ cases }: Cohorts, valueOf: (each: DiagnosedCase) => string | undefined): Grouping {
  const grouping: Grouping = new Map();
  cases.forEach((each, row) => addTo(grouping, valueOf(each) ?? null, row));
  return grouping;
}

function signsOfGroups(type: SignType, name: string, grouping: Grouping): Sign[] {
  if (grouping.size < 2) return [];
  return [...grouping].flatMap(([value, rows]): Sign[] => {
    if (rows.length < MIN_CASES) return [];
    const sign = { type, name, value, lists: [rows] };
    // A good group that shrinks lowers the mean too, though none of the others need stand out.
    return type === 'group' && grouping.size > 2 ? [sign, { ...sign, isOthers: true }] : [sign];
  });
}

/** `withSteps` says that every case has a summary of its steps. */
export function findSigns(cohorts: Cohorts, { withSteps }: { withSteps: boolean }): Signs {
  const names = new Set<string>();
  for (const { dimensions } of cohorts.cases) for (const name in dimensions) names.add(name);
  const dimensionOf = (name: string) => (each: DiagnosedCase) =>
    each.dimensions && Object.hasOwn(each.dimensions, name) ? each.dimensions[name] : undefined;
  const fields = (
    type: SignType,
    ...wanted: ('flow' | 'userId' | 'label' | 'release' | 'model')[]
  ): { type: SignType; name: string; grouping: Grouping }[] =>
    wanted.flatMap((name) =>
      names.has(name) ? [] : { type, name, grouping: groupingBy(cohorts, (each) => each[name]) },
    );
  const groups = [
    ...[...names].map((name) => ({
      type: name === 'model' || name === 'release' ? ('setting' as const) : ('group' as const),
      name,
      grouping: groupingBy(cohorts, dimensionOf(name)),
    })),
    ...fields('group', 'flow', 'label', 'userId'),
    ...fields('setting', 'release', ...(withSteps ? [] : (['model'] as const))),
  ];
  const { steps, cut } = withSteps ? rowsOfSteps(cohorts) : { steps: [], cut: [] };
  const signs = [
    ...[...steps].flatMap(([name, rows]) => signsOfStep(name, rows, cut)),
    ...groups.flatMap(({ type, name, grouping }) => signsOfGroups(type, name, grouping)),
  ];
  const isTelling = ({ lists }: Sign): boolean =>
    countRows(lists) >= MIN_CASES && countRows(lists) <= cohorts.cases.length - MIN_CASES;
  return {
    signs: signs.filter(isTelling),
    groupings: groups.flatMap(({ type, grouping }) =>
      type === 'group' && grouping.size > 1 ? [grouping] : [],
    ),
  };
}
