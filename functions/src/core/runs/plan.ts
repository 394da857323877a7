import { caseSchema, inputToSend } from '../cases/case.js';
import { isConversation } from '../datasets/conversation.js';
import type { Row } from '../datasets/row.js';
import { FROM_OUTPUT } from '../metrics/blank.js';
import type { CaseRow } from '../metrics/fields.js';
import { labelReader } from '../reviews/label-column.js';
import { InputError } from '../support/errors.js';
import { plural } from '../support/text.js';
import { maxTurnsOf, needsSimulation } from './conversations/simulated-user.js';
import { joinRows } from './join.js';
import { withKnownColumns } from './known-columns.js';
import {
  applyMapping,
  checkMapping,
  type Mapping,
  parseMapping,
  readsOutputs,
  setsInput,
} from './mapping.js';
import { type FlatRow, flatten, hasModelCost, toRunRow } from './row.js';
import { MAX_RUN_ROWS, type RunRequest, type RunRow } from './run.js';

type RowSettings = Pick<
  RunRequest,
  'target' | 'map' | 'joinOn' | 'repetitions' | 'labels' | 'labelThreshold'
>;

interface RunSources {
  data?: Row[];
  /** The rows of the run that is evaluated. */
  tested?: RunRow[];
}

export interface Plan {
  rows: RunRow[];
  warnings: string[];
}

/** What an earlier call left in a row. Kept, it would pass for the target's own. */
const RECORDED = new Set([
  'traceIds',
  ...Object.keys(
    caseSchema.omit({ input: true, flowInput: true, history: true, dimensions: true, reference: true }).shape,
  ),
]);

/** Turns a run's sources into the rows that it has to evaluate. */
export function planRows(request: RowSettings, { data: given, tested }: RunSources): Plan {
  const { rows: data, warnings = [] } = given ? withKnownColumns(given, request, tested !== undefined) : {};
  const { target, joinOn, repetitions = 1 } = request;
  const total = (tested ?? data ?? []).length * repetitions;
  if (total === 0) throw new InputError('There are no rows to evaluate.');
  if (total > MAX_RUN_ROWS) {
    throw new InputError(
      `That is ${plural(total, 'row')}, and a run has at most ${plural(MAX_RUN_ROWS, 'row')}.`,
      413,
    );
  }
  if (target !== undefined && tested) {
    throw new InputError("A run scores either a target's outputs or those of an earlier run, not both.");
  }
  if (repetitions > 1 && tested?.some((row) => row.repetition)) {
    throw new InputError('The earlier run already has repetitions, and each of them is scored.');
  }

  const mapping = parseMapping(request.map ?? []);
  checkOutputsAreRead(mapping, target ?? (tested && data && 'the earlier run'));
  const joined = joinRows({
    data,
    run: tested?.map(({ mapped, ...row }) => flatten(row)),
    joinOn,
    ...(target === undefined && { mapping }),
  });
  const rows =
    target === undefined
      ? joined.rows.map((row, index) => ({ ...toRunRow(row), repetition: tested?.[index]?.repetition }))
      : rowsForTarget(joined.rows, mapping);
  checkLabels(request, rows);
  return { rows: repeat(rows, repetitions), warnings: [...warnings, ...joined.warnings] };
}

function checkLabels({ labels, labelThreshold, target }: RowSettings, rows: RunRow[]): void {
  if (labels === undefined) {
    if (labelThreshold !== undefined)
      throw new InputError('A threshold for labels needs the column that has them.');
    return;
  }
  if (target !== undefined)
    throw new InputError(
      'Labels are of outputs that people have seen, and a target makes new ones. Review the rows of the run instead.',
    );
  labelReader(rows, labels);
}

/** Mapped from anywhere else, `output` would be scored in the place of the answers that the run is said to be about. */
function checkOutputsAreRead(mapping: Mapping, answerer: string | undefined): void {
  if (answerer === undefined || !mapping.has('output') || readsOutputs(mapping.get('output'))) return;
  throw new InputError(
    `The mapping of "output" would replace the answers of ${answerer}. Remove it, or pick a part of each answer with \${run.outputs.field}.`,
  );
}

function isRecorded(name: string, row: FlatRow): boolean {
  return name === 'cost' ? hasModelCost(row) : RECORDED.has(name);
}

function rowsForTarget(data: FlatRow[], mapping: Mapping): RunRow[] {
  const sources = data.map((row) => ({
    data: row,
    run: Object.fromEntries(Object.entries(row).filter(([name]) => !isRecorded(name, row))) as FlatRow,
  }));
  checkMapping(mapping, sources);
  const early: Mapping = new Map([...mapping].filter(([, from]) => !readsOutputs(from)));
  const circular = [...mapping.keys()].find((name) => setsInput(name) && !early.has(name));
  if (circular)
    throw new InputError(`"${circular}" is sent to the target, so it cannot be mapped from its outputs.`);
  const rows = sources.map((each) => toRunRow(applyMapping(each.run, early, each)));
  for (const row of rows.map(flatten)) if (isConversation(row) && needsSimulation(row)) maxTurnsOf(row);
  if (
    rows.every((row) => inputToSend(row) === undefined && !isConversation(flatten(row))) &&
    rows.some((row) => row.columns)
  ) {
    throw new InputError(
      'No row has an "input" for the target. Rename a column, or map "input" to ${data.column}, or each of its fields, such as "input.question".',
    );
  }
  return rows.map((row) => ({ ...row, awaitsTarget: true }));
}

function repeat(rows: RunRow[], times: number): RunRow[] {
  if (times === 1) return rows;
  return rows.flatMap((row) =>
    Array.from({ length: times }, (_, index) => ({ ...row, repetition: index + 1 })),
  );
}

/**
 * How metrics see a row. A mapping that reads the outputs of the run's own target is applied here, each time, so
 * that the row keeps the whole output. Every other mapping was applied when the rows were planned.
 */
export function fieldsReader({ target, map = [] }: RowSettings): (row: RunRow) => CaseRow {
  const fromOutput: Mapping = new Map([...parseMapping(map)].filter(([, from]) => readsOutputs(from)));
  if (fromOutput.size === 0) return flatten;
  const marked = { [FROM_OUTPUT]: [...fromOutput.keys()] };
  if (target === undefined) return (row) => Object.assign(flatten(row), marked);
  return (row) => {
    const fields = applyMapping(flatten(row), fromOutput);
    return { ...fields, ...marked, mapped: { ...row.mapped, ...(fields.mapped as RunRow['mapped']) } };
  };
}
