import { z } from 'zod';
import type { TraceData } from '../genkit/trace-data.js';
import type { Prices } from '../prices/prices.js';
import { isObject } from '../support/json.js';
import { functionSchema } from '../support/schemas.js';
import { suggest } from '../support/text.js';
import { EXTRACTED_FIELDS, type ExtractedField } from './case.js';
import type { Dimensions } from './labels.js';
import { compileSelector, pathSchema, type Select, type Selector } from './selector.js';

export type ExtractorFunction = (trace: TraceData) => unknown;

/** A step's name, a selector or a function. */
export type Extractor = string | Selector | ExtractorFunction;

/** A strict object whose message for an unknown key says what would be valid. */
function keyed<Shape extends z.ZodRawShape>(shape: Shape): z.ZodObject<Shape, z.core.$strict> {
  return z.strictObject(shape, {
    error: (issue) =>
      issue.code === 'unrecognized_keys'
        ? issue.keys.map((key) => `unknown key "${key}". ${suggest(key, Object.keys(shape))}`).join(' ')
        : undefined,
  });
}

const stepName = z.string().min(1, "expected a step's name");

const selectorSchema = keyed({
  inputOf: stepName.optional(),
  outputOf: stepName.optional(),
  pick: z.enum(['first', 'last', 'all']).optional(),
  path: pathSchema.optional(),
}).refine(
  ({ inputOf, outputOf, pick, path }) => ((inputOf ?? outputOf) ? !(inputOf && outputOf) : path && !pick),
  'expected exactly one of inputOf and outputOf, or a path alone',
);

const functionOrName = z.union(
  [stepName, functionSchema<ExtractorFunction>()],
  "expected a step's name, { inputOf }, { outputOf }, { path } or a function of the trace",
);

// Chosen by type, because a union would report a mistake inside a selector only as "invalid input".
const extractorSchema = z
  .custom<Extractor>()
  .superRefine((value, context) => {
    const { error } = (isObject(value) ? selectorSchema : functionOrName).safeParse(value);
    for (const { path, message } of error?.issues ?? []) context.addIssue({ code: 'custom', path, message });
  })
  .optional();

const fields = {
  input: extractorSchema,
  output: extractorSchema,
  context: extractorSchema,
  reference: extractorSchema,
  history: extractorSchema,
};

/** The entry's functions return JSON text, as Genkit's older docs asked. */
const parseJson = z.boolean().optional();

/** The config's `extractors`, by flow. */
export const extractorsSchema = z.record(z.string(), keyed({ ...fields, parseJson }));

/** The export of a `genkit-tools.conf.js`. Its other keys are for Genkit's own tools. */
export const genkitToolsSchema = z.looseObject({
  evaluators: z
    .array(
      keyed({
        actionRef: z
          .string()
          .regex(/^\/[^/]+\/./, 'expected an action\'s key, such as "/flow/qaFlow"')
          .optional(),
        flowName: z.string().optional(),
        extractors: keyed(fields),
        parseJson,
      }).refine(
        ({ actionRef, flowName }) => actionRef ?? flowName,
        'expected an actionRef such as "/flow/qaFlow", or a flowName',
      ),
    )
    .optional(),
});

export type ResolvedExtractor = { select: Select } | { run: ExtractorFunction; parseJson: boolean };

/** All that the config says about cutting cases: extractors by flow and then by field, the dimensions and the prices. */
export interface Extractors extends Map<string, Map<ExtractedField, ResolvedExtractor>> {
  dimensions?: Dimensions;
  prices?: Prices;
  /** The flows that the config's monitors name. */
  monitored?: Set<string>;
}

/** Entries for one flow merge field by field. Later ones win, and the config's come last. */
export function resolveExtractors(
  extractors: z.infer<typeof extractorsSchema> = {},
  genkitTools: z.infer<typeof genkitToolsSchema> = {},
  dimensions?: Dimensions,
): Extractors {
  const entries = (genkitTools.evaluators ?? []).flatMap(({ actionRef, flowName, extractors, parseJson }) => {
    // Genkit applies extractors to flows alone.
    const flow = actionRef ? /^\/flow\/(.+)/.exec(actionRef)?.[1] : flowName;
    return flow ? [[flow, { ...extractors, parseJson }] as const] : [];
  });
  const resolved: Extractors = new Map();
  if (dimensions && Object.keys(dimensions).length > 0) resolved.dimensions = dimensions;
  for (const [flow, entry] of [...entries, ...Object.entries(extractors)]) {
    const byField = resolved.get(flow) ?? new Map<ExtractedField, ResolvedExtractor>();
    resolved.set(flow, byField);
    for (const field of EXTRACTED_FIELDS) {
      const extractor = entry[field];
      if (extractor !== undefined) byField.set(field, resolve(extractor, entry.parseJson ?? false));
    }
  }
  return resolved;
}

function resolve(extractor: Extractor, parseJson: boolean): ResolvedExtractor {
  if (typeof extractor === 'function') return { run: extractor, parseJson };
  return { select: compileSelector(typeof extractor === 'string' ? { outputOf: extractor } : extractor) };
}
