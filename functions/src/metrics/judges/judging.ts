import type { z } from 'zod';
import type { Score, ScoreValue } from '../score.js';
import type { Models } from './config.js';

/** Two numbers are a range. Labels are categories, and labels with numbers give those numbers. */
export type Scale = 'boolean' | readonly [number, number] | readonly string[] | Record<string, number>;

export interface Question<T> {
  instructions: string;
  /** The material to judge. Each entry is fenced off from the instructions. */
  data: Record<string, unknown>;
  /** A zod schema or a JSON Schema of the object to reply with. */
  schema: z.ZodType<T> | Record<string, unknown>;
}

/** The second argument of a metric's `score`. Every call is cached, counted against the budget and validated. */
export interface JudgeTools {
  rate: (question: {
    rubric: string;
    scale: Scale;
    data: Record<string, unknown>;
  }) => Promise<{ value: ScoreValue; reason: string }>;
  ask: <T = Record<string, unknown>>(question: Question<T>) => Promise<T>;
  /** One vector for each text. */
  embed: (texts: string[]) => Promise<number[][]>;
}

export interface PaidJob {
  metric: Models & { name: string; version: string };
  /** `traceIds`, where present, lets the erasure of a trace find what was cached for it. */
  fields: Record<string, unknown>;
}

export interface Judging {
  /**
   * Runs one paid job when its turn comes, and never rejects if `run` does not. The scores come back with the
   * judge's model and tokens, or are replaced by one that says why the judge could not be asked.
   */
  score(job: PaidJob, run: (tools: JudgeTools) => Promise<Score[]>): Promise<Score[]>;
}
