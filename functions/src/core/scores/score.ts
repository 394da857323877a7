import { z } from 'zod';
import { type ReasonCode, REASONS } from './unscored.js';

export const scoreValueSchema = z.union([z.number(), z.boolean(), z.string()]);
export type ScoreValue = z.infer<typeof scoreValueSchema>;

export const SCORE_STATES = ['scored', 'skipped', 'errored', 'pending'] as const;
export type ScoreState = (typeof SCORE_STATES)[number];

export const scoreSchema = z.object({
  metric: z.string(),
  /** Tells apart the several scores of one metric. A metric that gave no score at all gives one without. */
  name: z.string().optional(),
  /** In a run on conversations: the turn that it scores, from 1. */
  turn: z.number().optional(),
  state: z.enum(SCORE_STATES),
  /** Present exactly when the state is `scored`: no score is never 0. */
  value: scoreValueSchema.optional(),
  /** Always present unless the state is `scored`. */
  reason: z.string().optional(),
  /** The kind of reason, for programs. Present unless the state is `scored`, or version 0.1.0 stored the score. */
  code: z.enum(Object.keys(REASONS) as ReasonCode[]).optional(),
  /** Whether the value meets the metric's pass rule, where it has one. */
  passed: z.boolean().optional(),
  version: z.string(),
  /** A hash of what the metric read. Monitors use it to run a metric again only when that changed. */
  inputHash: z.string().optional(),
  /** Evidence, such as unsupported claims or a judge's unreadable reply. */
  details: z.record(z.string(), z.unknown()).optional(),
  /** The model version that judged, and the tokens paid for it. */
  judge: z
    .object({
      model: z.string(),
      inputTokens: z.number(),
      outputTokens: z.number(),
      cached: z.boolean().optional(),
    })
    .optional(),
});
export type Score = z.infer<typeof scoreSchema>;

/** Enough of a score to count it, for work that holds a whole run's in memory. */
export function withoutEvidence({ metric, name, state, code, value, passed, version }: Score): Score {
  return { metric, name, state, code, value, passed, version };
}

/**
 * The one rule for when a metric scores a case again, in monitors and in runs. Its earlier scores stand only if this
 * version made them from the same input, and none is in the state that is to be redone. Runs keep no hash of the input,
 * since a row does not change.
 */
export function standingScores(
  earlier: Score[],
  now: Pick<Score, 'metric' | 'version' | 'inputHash'>,
  redo?: ScoreState,
): Score[] | undefined {
  const own = earlier.filter(({ metric }) => metric === now.metric);
  const stands = ({ version, inputHash, state }: Score): boolean =>
    version === now.version && inputHash === now.inputHash && state !== redo;
  return own.length > 0 && own.every(stands) ? own : undefined;
}
