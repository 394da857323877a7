import type { z } from 'zod';
import type { Case } from '../cases/case.js';
import type { embedderSchema, judgeSchema } from '../judges/providers/config.js';
import type { JudgeTools } from '../judges/tools.js';
import type { PassRule } from '../scores/pass-rule.js';
import type { Score, ScoreValue } from '../scores/score.js';
import type { MetricEntry } from './entry.js';
import type { Input } from './input.js';
import type { Background } from './judged/background.js';

/** The types that a case's fields usually have. `input`, `output` and `reference` may be any JSON: see `defineMetric`. */
export interface CaseFields extends Required<Omit<Case, 'error' | 'absent' | 'extractorError'>> {
  input: string;
  output: string;
  context: string[];
  reference: string;
  error: string | undefined;
  /** Only for a metric of sessions, whose `history` then has every turn. */
  turns: (Omit<CaseFields, 'turns' | 'history'> & { traceId?: string })[];
}

/** What `score` receives: the case's fields, and a row's other columns. */
export type Fields = CaseFields & Record<string, string>;

interface InputTypes {
  string: string;
  number: number;
  boolean: boolean;
  list: unknown[];
  object: Record<string, unknown>;
}

type Inputs = Record<string, Input>;

type FieldsOf<I extends Inputs> = Omit<CaseFields, keyof I> & {
  [K in keyof I]:
    | (I[K] extends { type: infer T extends keyof InputTypes }
        ? InputTypes[T]
        : K extends keyof CaseFields
          ? CaseFields[K]
          : string)
    | (I[K] extends { optional: true } ? undefined : never);
};

type Details = Record<string, unknown>;

/** One score. `name` tells apart the several scores of one metric. */
export type Verdict = { name?: string; details?: Details } & (
  { value: ScoreValue; reason?: string; passed?: boolean } | { skipped: string } | { errored: string }
);

export type MetricResult = ScoreValue | Verdict | Verdict[];

/** A row that was scored: its fields, its first score's value and reason, and all of its scores. */
export type ScoredRow<F = Fields> = F & {
  value: ScoreValue;
  reason?: string;
  passed?: boolean;
  /** The values of named scores. */
  values: Record<string, ScoreValue>;
  scores: Score[];
};

export interface AggregateTools {
  /** Records a number for the whole run. A repeated key keeps its last value. */
  logMetric: (key: string, value: number) => void;
  /** Records evidence that is not one number, such as a confusion matrix. */
  logDetails: (details: Details) => void;
  /** All rows of the run, including those that `aggregate` is not given. */
  total: number;
  /** Rows on which the flow or this metric failed. */
  failed: number;
  skipped: number;
}

export interface Metric<F = Fields, I extends Inputs = Inputs> {
  name: string;
  description?: string;
  /** `session`: it scores whole conversations, and gets their `turns`. */
  per?: 'case' | 'session';
  /** A case that lacks one of these is skipped. */
  inputs?: I;
  /** A number outside it is errored. */
  range?: readonly [number, number];
  /** Which is better. The default is `higher`. */
  direction?: 'higher' | 'lower';
  pass?: PassRule;
  /** Scores of different versions are told apart. The default is a hash of the code and options. */
  version?: string;
  /** How long one case may take, such as `30s`. */
  timeout?: string;
  /** What it pays for. The default is `['judge']` if it has a judge or `score` takes `tools`, and otherwise nothing. */
  uses?: readonly ('judge' | 'embedder' | 'service')[];
  /** Environment variables that it reads, to be bound from Secret Manager. */
  secrets?: readonly string[];
  judge?: z.input<typeof judgeSchema>;
  embedder?: z.input<typeof embedderSchema>;
  /** What it tells its judge, for the catalogue and the version. */
  prompt?: string;
  /** What its judge is also shown where the case has it: earlier turns, tool calls, or tools' results as context. */
  background?: Background;
  /** Judge calls per case, for estimates. The default is 1. */
  calls?: number;
  /** Runs before each batch of cases and outside their time limit: the place to load a library. */
  setup?: () => Promise<void>;
  score: (fields: F, tools: JudgeTools) => MetricResult | Promise<MetricResult>;
  /** Runs once after a run, over the rows that were scored. */
  aggregate?: (rows: ScoredRow<F>[], tools: AggregateTools) => unknown;
}

/**
 * Only adds types. Fields are typed from the declared `inputs`, or from an annotation.
 *
 * @example
 * ```ts
 * import { defineMetric } from 'tracegrade';
 * defineMetric({ name: 'cites', score: ({ output }: { output: { sources: string[] } }) => output.sources.length > 0 });
 * ```
 */
export function defineMetric<const I extends Inputs = Record<never, Input>, F = FieldsOf<I>>(
  metric: Metric<F, I>,
): Metric;
export function defineMetric<E extends Exclude<MetricEntry, Metric>>(entry: E): E;
export function defineMetric(entry: unknown): unknown {
  return entry;
}
