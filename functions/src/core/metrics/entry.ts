import { z } from 'zod';
import type { Scale } from '../judges/prompts/scale.js';
import { embedderSchema, judgeSchema } from '../judges/providers/config.js';
import { connectionsSchema } from '../promptflow/connections.js';
import { pythonReferenceSchema } from '../python/source.js';
import { passRuleSchema } from '../scores/pass-rule.js';
import { endpointSchema } from '../support/endpoint.js';
import { messageOf } from '../support/errors.js';
import { isObject } from '../support/json.js';
import { durationSchema, functionSchema, validate } from '../support/schemas.js';
import type { ExternalCode } from './external/external.js';
import { inputSchema } from './input.js';
import { BACKGROUND } from './judged/background.js';
import { type Example, verdictOn } from './judged/examples.js';
import { fromRubric, rubricFields } from './judged/rubric-metric.js';
import type { Metric } from './metric.js';
import { evaluatorFields, fromEvaluator, type GenkitEvaluator } from './plugins/genkit-evaluator.js';

const settings = {
  name: z
    .string()
    .min(1)
    .max(100)
    .regex(/^\S(.*\S)?$/, 'expected a name on one line, without spaces around it'),
  description: z.string().optional(),
  per: z.enum(['case', 'session']).optional(),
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
  aggregate: functionSchema<NonNullable<Metric['aggregate']>>().optional(),
  secrets: z
    .array(z.string().regex(/^[A-Z][A-Z0-9_]*$/, 'expected the name of an environment variable'))
    .optional(),
};

const backgroundSchema = z.array(z.enum(BACKGROUND)).readonly().optional();

const codeMetricSchema = z.strictObject({
  ...settings,
  inputs: z.record(z.string(), inputSchema).optional(),
  uses: z.array(z.enum(['judge', 'embedder', 'service'])).optional(),
  prompt: z.string().optional(),
  background: backgroundSchema,
  calls: z.number().nonnegative().optional(),
  setup: functionSchema<NonNullable<Metric['setup']>>().optional(),
  score: functionSchema<Metric['score']>(),
});

/** A built-in under another name, with some inputs fixed or other settings. */
const reusedMetricSchema = z.strictObject({
  ...settings,
  from: z.string(),
  with: z.record(z.string(), z.unknown()).optional(),
});

const rubricMetricSchema = z
  .strictObject({ ...settings, ...rubricFields, background: backgroundSchema })
  .superRefine(({ scale, examples = [] }, context) =>
    examples.forEach(({ score }, at) => {
      const message = `${JSON.stringify(score)} is not on the scale ${JSON.stringify(scale)}`;
      if (score !== undefined && verdictOn(scale, score) === undefined)
        context.addIssue({ code: 'custom', path: ['examples', at, 'score'], message });
    }),
  )
  .transform(({ rubric, scale, inputs, examples, ...rest }): Definition => ({
    ...toDefinition({ name: rest.name, ...fromRubric({ rubric, scale, inputs, examples }) }),
    ...rest,
  }));

const evaluatorMetricSchema = z
  .strictObject({ ...settings, name: settings.name.optional(), ...evaluatorFields })
  .transform(({ evaluator, options, name, ...rest }): Definition => {
    const definition = toDefinition(fromEvaluator({ evaluator, options }));
    return { ...definition, ...rest, name: name ?? definition.name };
  });

/** Code outside Node reads its own environment, and only a flow asks our judge. */
const { judge, embedder, secrets, ...externalSettings } = settings;
const { inputs, uses, calls } = codeMetricSchema.shape;

const pythonMetricSchema = z.strictObject({ ...externalSettings, inputs, python: pythonReferenceSchema });
export type PythonEntry = z.output<typeof pythonMetricSchema>;

const urlMetricSchema = z.strictObject({
  ...externalSettings,
  ...endpointSchema.shape,
  inputs,
  uses: z.array(z.literal('service')).optional(),
});
export type UrlEntry = z.output<typeof urlMetricSchema>;

const flowMetricSchema = z
  .strictObject({
    ...externalSettings,
    /** A folder with a flow.dag.yaml. */
    promptflow: z.string().min(1),
    /** Added to what the flow declares. */
    inputs: z
      .record(z.string(), inputSchema.pick({ aliases: true, default: true, description: true }))
      .optional(),
    connections: connectionsSchema.optional(),
    judge,
    embedder,
    uses,
    calls,
  })
  .omit({ aggregate: true });
export type FlowEntry = z.output<typeof flowMetricSchema>;

/** An entry of the config's `metrics`, as users write it. */
export type MetricEntry =
  | Metric
  | z.input<typeof reusedMetricSchema>
  | z.input<typeof rubricMetricSchema>
  | z.input<typeof evaluatorMetricSchema>
  | z.input<typeof pythonMetricSchema>
  | z.input<typeof urlMetricSchema>
  | z.input<typeof flowMetricSchema>
  | GenkitEvaluator;

/** A metric made from a rubric keeps it, so that `metrics new --from` can hand it out for editing. */
const definitionSchema = codeMetricSchema.extend({
  rated: z.custom<{ rubric: string; scale: Scale; examples?: Example[] }>().optional(),
  external: z.custom<ExternalCode>().optional(),
});

export type Definition = z.output<typeof definitionSchema>;
export type ReusedEntry = z.output<typeof reusedMetricSchema>;
/** An entry once it is validated. The files that it names have not been read. */
export type WrittenEntry = Definition | ReusedEntry | PythonEntry | UrlEntry | FlowEntry;
/** What a catalogue is made of. Of a metric that needs Python, deployed functions know only the name. */
export type ParsedEntry = Definition | ReusedEntry | { name: string; needsPython: true };

export function toDefinition(metric: Metric): Definition {
  return definitionSchema.parse(metric);
}

/** Chooses a schema by the entry's keys: a union would report a mistake against every kind of entry at once. */
function parseEntry(entry: unknown): WrittenEntry {
  if (typeof entry === 'function' && '__action' in entry) return parseEntry({ evaluator: entry });
  if (!isObject(entry)) {
    throw new Error(
      'expected an object such as { name, score }. Built-ins need no entry: they are always available',
    );
  }
  const what = typeof entry.name === 'string' ? `metric "${entry.name}"` : 'metric';
  if ('from' in entry) return validate(reusedMetricSchema, entry, what);
  if ('rubric' in entry) return validate(rubricMetricSchema, entry, what);
  if ('evaluator' in entry) return validate(evaluatorMetricSchema, entry, what);
  if ('python' in entry) return validate(pythonMetricSchema, entry, what);
  if ('url' in entry) return validate(urlMetricSchema, entry, what);
  if ('promptflow' in entry) return validate(flowMetricSchema, entry, what);
  return validate(codeMetricSchema, entry, what);
}

export const metricSchema = z.custom<MetricEntry>().transform((entry, context): WrittenEntry => {
  try {
    return parseEntry(entry);
  } catch (error) {
    context.addIssue({ code: 'custom', message: messageOf(error) });
    return z.NEVER;
  }
});
