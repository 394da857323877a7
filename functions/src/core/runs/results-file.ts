// Genkit's result file, with additions that let it be read back as a baseline.
import { z } from 'zod';
import { type Score, SCORE_STATES, scoreSchema, scoreValueSchema } from '../scores/score.js';
import { asText } from '../support/json.js';
import { validate } from '../support/schemas.js';
import { flatten, toRunRow } from './row.js';
import type { Run, RunRow } from './run.js';

export const EVALUATOR_PREFIX = '/evaluator/';

const entrySchema = z.looseObject({
  evaluator: z.string(),
  scoreId: z.string().optional(),
  score: scoreValueSchema.nullish(),
  status: z.enum(['PASS', 'FAIL', 'UNKNOWN']).nullish(),
  rationale: z.string().nullish(),
  error: z.string().nullish(),
  turn: z.number().optional(),
  state: z.enum(SCORE_STATES).optional(),
  code: scoreSchema.shape.code.catch(undefined),
  version: z.string().optional(),
  direction: z.enum(['higher', 'lower']).optional(),
});
type Entry = z.infer<typeof entrySchema>;

const fileSchema = z.array(
  z.looseObject({
    testCaseId: z.string(),
    repetition: z.number().optional(),
    error: z
      .unknown()
      .transform((error) => (error ? asText(error) : undefined))
      .optional(),
    metrics: z.array(entrySchema),
  }),
);

/** A run's rows, and what must be known to compare them. */
export interface Results {
  metricVersions: Omit<Run['metricVersions'][number], 'runner'>[];
  rows: RunRow[];
}

export function toEntry(score: Score, direction?: 'lower'): Entry {
  const { metric, name, state, code, value, passed, reason, version, details, judge } = score;
  return {
    evaluator: EVALUATOR_PREFIX + metric,
    score: value,
    scoreId: name,
    turn: score.turn,
    status: passed === undefined ? undefined : passed ? 'PASS' : 'FAIL',
    rationale: state === 'errored' ? undefined : reason,
    error: state === 'errored' ? reason : undefined,
    state,
    code,
    version,
    direction,
    details,
    judge,
  };
}

/** A row's fields and columns. A column is renamed where the file needs its name. */
export function fieldsInFile(row: RunRow): Record<string, unknown> {
  const { id, repetition, input, output, error, context, reference, traceIds = [], columns = {} } = row;
  const fields: Record<string, unknown> = {
    // Genkit's fields come first, in its order.
    ...{ testCaseId: id, repetition, input, output, error, context, reference, traceIds },
    ...flatten(row),
    // A mapping's values are among the columns already.
    mapped: columns.mapped,
  };
  for (const name of ['metrics', 'repetition']) {
    if (name in columns) fields[`data.${name}`] = columns[name];
  }
  return Object.assign(fields, { repetition, traceIds, metrics: undefined });
}

/** The JSON text, in pieces. */
export function* formatResults({ rows, metricVersions }: Results): Generator<string> {
  const lower = new Set(
    metricVersions.flatMap(({ metric, direction }) => (direction === 'lower' ? metric : [])),
  );
  const toResult = (row: RunRow): object =>
    Object.assign(fieldsInFile(row), {
      metrics: row.scores.map((score) => toEntry(score, lower.has(score.metric) ? 'lower' : undefined)),
    });
  const step = 500;
  yield '[';
  for (let start = 0; start < rows.length; start += step) {
    const text = JSON.stringify(rows.slice(start, start + step).map(toResult), null, 2);
    yield (start > 0 ? ',' : '') + text.slice(1, -2);
  }
  yield '\n]\n';
}

function toScore(entry: Entry): Score {
  const { evaluator, scoreId, score, status, rationale, error, state, code, version = 'unknown' } = entry;
  const metric = evaluator.startsWith(EVALUATOR_PREFIX)
    ? evaluator.slice(EVALUATOR_PREFIX.length)
    : evaluator;
  const passed = status === 'PASS' ? true : status === 'FAIL' ? false : undefined;
  const value = score ?? passed;
  const shared = { metric, name: scoreId, turn: entry.turn, code, version };
  // Genkit marks an evaluator that threw as FAIL, which says nothing about the row.
  if (error) return { ...shared, state: 'errored', reason: error };
  if (value !== undefined)
    return { ...shared, state: 'scored', value, passed, reason: rationale ?? undefined };
  return {
    ...shared,
    state: state === 'skipped' ? state : 'errored',
    reason: rationale ?? 'The file has no score.',
  };
}

/** Reads what `--output` wrote as JSON, Genkit's own included. */
export function parseResults(json: unknown, fileName: string): Results {
  const versions = new Map<string, Results['metricVersions'][number]>();
  const rows = validate(fileSchema, json, `results in ${fileName}`).map(
    ({ metrics, repetition, ...fields }) => ({
      ...toRunRow(fields),
      repetition,
      scores: metrics.map((entry) => {
        const score = toScore(entry);
        const { metric, version } = score;
        versions.set(metric, { metric, version, direction: entry.direction ?? 'higher' });
        return score;
      }),
    }),
  );
  return { rows, metricVersions: [...versions.values()] };
}
