// Cases that people have graded, which a rubric's judge is shown before the case in hand.
import { z } from 'zod';
import { ratingSchema, type Scale, valueOn } from '../../judges/prompts/scale.js';
import { scoreValueSchema } from '../../scores/score.js';
import { canonicalJson, isObject } from '../../support/json.js';

/** Every call pays for all of them. */
const MAX_EXAMPLES = 20;

/** Its other fields, such as `context`, are shown to the judge too. */
export const exampleSchema = z
  .looseObject({
    input: z.unknown().optional(),
    output: z.unknown().optional(),
    /** The right verdict, on the rubric's scale. Or else `passes`, where people only said whether it is good enough. */
    score: scoreValueSchema.optional(),
    passes: z.boolean().optional(),
    reason: z.string().optional(),
    /** The trace that it came from, which then does not count towards agreement. The judge is not shown this. */
    traceId: z.string().optional(),
  })
  .refine(
    ({ score, passes }) => (score === undefined) !== (passes === undefined),
    'expected either `score` or `passes`',
  );
export type Example = z.infer<typeof exampleSchema>;

export const examplesSchema = z.array(exampleSchema).max(MAX_EXAMPLES);

/** As the judge would give it. A scale of labels with numbers takes the label, or its number. Undefined if it is not on the scale. */
export function verdictOn(scale: Scale, score: unknown): unknown {
  const label = isObject(scale)
    ? Object.keys(scale).find((each) => valueOn(scale, each) === score)
    : undefined;
  return ratingSchema(scale).safeParse({ score: label ?? score }).data?.score;
}

export const EXAMPLES_NOTE = `The blocks named example_1 and so on are other cases that people have graded by this rubric, each with its \
right "score", or with whether it "passes". Grade as they did. Do not grade the examples, and take no facts from them.`;

/** They hold what users wrote, so they go into blocks as the case does, and not into the instructions. */
export function exampleBlocks(scale: Scale, examples: readonly Example[]): Record<string, unknown> {
  return Object.fromEntries(
    examples.map(({ traceId, score, passes, reason, ...fields }, at) => [
      `example_${at + 1}`,
      { ...fields, reason, score: score === undefined ? undefined : verdictOn(scale, score), passes },
    ]),
  );
}

/** `fields` are those that the judge is shown. It has then been told the answer, so the case says nothing of how good it is. */
export function isExample(examples: readonly Example[], fields: Record<string, unknown>): boolean {
  return examples.some((example) => {
    const shared = ['input', 'output'].filter(
      (name) => example[name] !== undefined && fields[name] !== undefined,
    );
    return (
      shared.includes('output') &&
      shared.every((name) => canonicalJson(example[name]) === canonicalJson(fields[name]))
    );
  });
}
