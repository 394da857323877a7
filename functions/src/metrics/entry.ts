import { z } from 'zod';
import { isObject } from '../support/json.js';
import { durationSchema, functionSchema } from '../support/schemas.js';
import { inputSchema } from './input.js';
import { embedderSchema, judgeSchema } from './judges/config.js';
import type { Metric } from './metric.js';
import { passRuleSchema } from './pass-rule.js';

const settings = {
  name: z
    .string()
    .min(1)
    .max(100)
    .regex(/^\S(.*\S)?$/, 'expected a name on one line, without spaces around it'),
  description: z.string().optional(),
  range: z
    .tuple([z.number(), z.number()])
    .refine(([low, high]) => low < high, 'expected [lowest, highest]')
    .optional(),
  direction: z.enum(['higher', 'lower']).optional(),
  pass: passRuleSchema.optional(),
  version: z.string().min(1).max(100).optional(),
  timeout: durationSchema.pipe(z.number().max(3_600_000, 'expected at most "1h"')).optional(),
  judge: judgeSchema.optional(),
  embedder: embedderSchema.optional(),
};

const codeMetricSchema = z.strictObject({
  ...settings,
  inputs: z.record(z.string(), inputSchema).optional(),
  uses: z.array(z.enum(['judge', 'embedder', 'service'])).optional(),
  secrets: z
    .array(z.string().regex(/^[A-Z][A-Z0-9_]*$/, 'expected the name of an environment variable'))
    .optional(),
  prompt: z.string().optional(),
  calls: z.number().nonnegative().optional(),
  setup: functionSchema<NonNullable<Metric['setup']>>().optional(),
  score: functionSchema<Metric['score']>(),
  aggregate: functionSchema<NonNullable<Metric['aggregate']>>().optional(),
});

const reusedMetricSchema = z.strictObject({
  ...settings,
  from: z.string(),
  with: z.record(z.string(), z.unknown()).optional(),
});

/** A built-in under another name, with some inputs fixed or other settings. */
export type ReusedMetric = z.input<typeof reusedMetricSchema>;

/** An entry of the config's `metrics`, as users write it. */
export type MetricEntry = Metric | ReusedMetric;

export type Definition = z.output<typeof codeMetricSchema>;
export type ParsedEntry = Definition | z.output<typeof reusedMetricSchema>;

export function toDefinition(metric: Metric): Definition {
  return codeMetricSchema.parse(metric);
}

/** Chooses a schema by the entry's keys: a union would report a mistake against every kind of entry at once. */
export const metricSchema = z.custom<MetricEntry>().transform((entry, context): ParsedEntry => {
  const schema = isObject(entry) && 'from' in entry ? reusedMetricSchema : codeMetricSchema;
  const result = schema.safeParse(entry);
  if (result.success) return result.data;
  for (const issue of result.error.issues) context.addIssue({ ...issue });
  return z.NEVER;
});
