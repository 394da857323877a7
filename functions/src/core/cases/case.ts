import { z } from 'zod';
import type { Attributes } from '../traces/span.js';

/** The fields that an extractor can fill. */
export const EXTRACTED_FIELDS = ['input', 'output', 'context', 'reference', 'history'] as const;
export type ExtractedField = (typeof EXTRACTED_FIELDS)[number];

export const toolCallSchema = z.object({
  id: z.string().optional(),
  name: z.string(),
  arguments: z.unknown().optional(),
  result: z.unknown().optional(),
  error: z.string().optional(),
});
export type ToolCall = z.infer<typeof toolCallSchema>;

export const turnSchema = z.object({ role: z.enum(['user', 'assistant']), content: z.string() });
export type Turn = z.infer<typeof turnSchema>;

/** `input` includes the cached and the written tokens, and `output` the reasoning. A part not recorded is 0. */
export const modelUsageSchema = z.object({
  /** Absent if the calls did not name it. */
  model: z.string().optional(),
  input: z.number(),
  cachedInput: z.number(),
  cacheWrite: z.number(),
  output: z.number(),
  reasoning: z.number(),
});
export type ModelUsage = z.infer<typeof modelUsageSchema>;

/** A field's value, or why it has none. */
export type FieldResult = { value: unknown } | { reason: string };

// A new field is written once, in one of the groups below. Records, dataset rows, run rows and what a metric receives
// all follow from its group.

/** What was said and done. It may be large, so a trace's record leaves it in the spans. A dataset row copies it. */
export const contentSchema = z.object({
  input: z.unknown().optional(),
  output: z.unknown().optional(),
  context: z.array(z.unknown()).optional(),
  reference: z.unknown().optional(),
  toolCalls: z.array(toolCallSchema).optional(),
  /** Earlier turns as the model saw them, without the system prompt and this turn's input. */
  history: z.array(turnSchema).optional(),
  /** What the flow was called with, where `input` differs from it. */
  flowInput: z.unknown().optional(),
});

/** Small facts about how the flow went. A trace's record keeps them, so that lists and rollups need no spans. */
export const factsSchema = z.object({
  /** Why the flow failed. */
  error: z.string().optional(),
  model: z.string().optional(),
  inputTokens: z.number().optional(),
  outputTokens: z.number().optional(),
  latencyMs: z.number().optional(),
  /** The tokens of each model. `inputTokens` and `outputTokens` are their sums. */
  usage: z.array(modelUsageSchema).optional(),
  /** US dollars, for all of its model calls. Absent if any of them has no price. */
  cost: z.number().optional(),
  /** The values of the config's `dimensions` that the trace has. */
  dimensions: z.record(z.string(), z.string()).optional(),
});

/** What gets scored. An absent field is left out; `null` is a value. */
export const caseSchema = z.object({
  ...contentSchema.shape,
  ...factsSchema.shape,
  /** For a field that is absent, why it is. */
  absent: z.record(z.string(), z.string()).optional(),
  /** Why an extractor failed. Every score of such a case is errored. */
  extractorError: z.string().optional(),
});
export type Case = z.infer<typeof caseSchema>;

/** Where a case lies in its trace, and what it is filtered by. A trace's record keeps these too. */
export const placeSchema = z.object({
  spanId: z.string(),
  flow: z.string(),
  /** False for a flow that ran inside another. */
  outermost: z.boolean(),
  /** When the flow started, in epoch milliseconds. */
  start: z.number(),
  /** Who caused it. Monitors score `production` alone. */
  origin: z.enum(['production', 'evaluator', 'run']),
  release: z.string().optional(),
  label: z.string().optional(),
  sessionId: z.string().optional(),
  userId: z.string().optional(),
});

/** A case that was cut from one flow span and its subtree. */
export const traceCaseSchema = caseSchema.extend(placeSchema.shape);

export interface TraceCase extends z.infer<typeof traceCaseSchema> {
  /** For monitors' filters: the flow span's attributes over its ancestors', over its resource's, over the app's metadata. */
  attributes: Attributes;
}

/** Marks the fields of a production case whose context is empty because no step searched. As a symbol, it is never stored. */
export const NEVER_SEARCHED = Symbol('neverSearched');

/** What a replay of the case sends to its flow. */
export function inputToSend({ input, flowInput }: Pick<Case, 'input' | 'flowInput'>): unknown {
  return flowInput === undefined ? input : flowInput;
}
