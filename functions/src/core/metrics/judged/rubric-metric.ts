import { z } from 'zod';
import { rangeOf, ratingInstructions, type Scale, scaleSchema } from '../../judges/prompts/scale.js';
import { cap } from '../../support/text.js';
import { type Input, inputSchema } from '../input.js';
import type { Metric } from '../metric.js';
import { type Example, exampleBlocks, EXAMPLES_NOTE, examplesSchema, isExample } from './examples.js';
import { CONTEXT, INPUT, NO_CONTEXT, OUTPUT, passagesOf, REFERENCE } from './material.js';

/** What a judge that is plain data adds to the settings of every metric. */
export const rubricFields = {
  rubric: z.string().trim().min(1),
  scale: scaleSchema,
  examples: examplesSchema.optional(),
  inputs: z
    .preprocess(
      (inputs: readonly string[] | Record<string, Input>) =>
        Array.isArray(inputs) ? Object.fromEntries(inputs.map((name: string) => [name, {}])) : inputs,
      z
        .record(z.string(), inputSchema)
        .refine((inputs) => Object.keys(inputs).length > 0, 'expected a field'),
    )
    .optional(),
};

/** A rubric may speak of any of these, and a judge that was not shown one would guess. */
export const WHOLE_CASE: Record<string, Input> = {
  input: { ...INPUT, optional: true },
  context: { ...CONTEXT, optional: true },
  reference: { ...REFERENCE, optional: true },
  output: OUTPUT,
};

interface Rubric {
  rubric: string;
  scale: Scale;
  inputs?: Record<string, Input>;
  examples?: Example[];
}

/** The part of a metric that follows from its rubric. */
export function fromRubric({
  rubric,
  scale,
  inputs = WHOLE_CASE,
  examples = [],
}: Rubric): Omit<Metric, 'name'> & { rated: Omit<Rubric, 'inputs'> } {
  // The numbers are not told to the judge, but are part of the metric's version.
  const numbers =
    typeof scale === 'object' && !Array.isArray(scale) ? `\n\n(Scored as ${JSON.stringify(scale)}.)` : '';
  const shown = exampleBlocks(scale, examples);
  return {
    description: cap(rubric.replace(/\s+/g, ' '), 120),
    inputs,
    ...(inputs === WHOLE_CASE && { background: ['history', 'toolCalls'] }),
    uses: ['judge'],
    rated: { rubric, scale, ...(examples.length > 0 && { examples }) },
    range: rangeOf(scale),
    prompt:
      ratingInstructions(rubric, scale) +
      numbers +
      (examples.length > 0 ? `\n\n${EXAMPLES_NOTE}\n\n${JSON.stringify(shown)}` : ''),
    async score(fields, { rate }) {
      const data = new Map<string, unknown>(Object.keys(inputs).map((name) => [name, fields[name]]));
      if (inputs.context && passagesOf(data.get('context')).length === 0) {
        if (!inputs.context.optional) return NO_CONTEXT;
        data.delete('context');
      }
      const given = Object.fromEntries(data);
      if (examples.length === 0) return rate({ rubric, scale, data: given });
      const verdict = await rate({
        rubric: `${rubric}\n\n${EXAMPLES_NOTE}`,
        scale,
        data: { ...shown, ...given },
      });
      return isExample(examples, given) ? { ...verdict, details: { isExample: true } } : verdict;
    },
  };
}

/**
 * What a rubric's version hashes in the place of its `score`. A bundler may rename that function's variables, which would
 * make every stored score look outdated. This is its text as version 0.1.0 built it: change it only to change the versions.
 */
export const RUBRIC_CODE = `score(fields, { rate }) {
      const data = new Map(Object.keys(inputs).map((name) => [name, fields[name]]));
      if (inputs.context && passagesOf(data.get("context")).length === 0) {
        if (!inputs.context.optional) return NO_CONTEXT;
        data.delete("context");
      }
      return rate({ rubric, scale, data: Object.fromEntries(data) });
    }`;
