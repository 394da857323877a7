// The answer of a diagnosis.
import { z } from 'zod';
import { intervalSchema } from '../stats/intervals.js';

const sidesOf = <T extends z.ZodType>(schema: T): z.ZodObject<{ baseline: T; candidate: T }> =>
  z.object({ baseline: schema, candidate: schema });

export const SIDES = ['baseline', 'candidate'] as const;
export type Side = (typeof SIDES)[number];

const changeSchema = z.object({
  kind: z
    .enum(['step', 'group', 'mix'])
    .describe('A step changed; a group of cases scores differently; or only the share of a group changed.'),
  name: z.string().describe('The step, or the dimension.'),
  value: z
    .string()
    .nullable()
    .describe('The group, or null for the cases in none. Of a step: its model, or a word such as `empty`.'),
  text: z.string(),
});
export type Change = z.infer<typeof changeSchema>;

const pairedStepSchema = z.object({
  name: z.string(),
  failing: z.string().describe('What the step did in the failing trace, in a few words.'),
  passing: z.string(),
  differs: z.boolean(),
});

const findingSchema = changeSchema.extend({
  explains: z.number().describe('Its share of the difference, from 0 to 1.'),
  examples: z.array(z.string()).describe('Traces that show it, the worst first.'),
  pair: z
    .object({
      failing: z.string(),
      passing: z.string(),
      sameInput: z.boolean(),
      steps: z.array(pairedStepSchema),
    })
    .optional()
    .describe('One of those traces, and the most similar one that went well.'),
});
export type Finding = z.infer<typeof findingSchema>;

const failureSchema = z.object({
  step: z.string().describe('Where the failure began. This is the flow if no step of it failed.'),
  message: z.string().describe('With `<id>` and `<n>` in place of ids and numbers.'),
  count: z.number(),
  ...sidesOf(z.number()).shape,
  caught: z.number().describe('In how many of these cases the flow went on and did not fail.'),
  firstSeen: z.number().describe('Among the cases that were read, in epoch milliseconds.'),
  lastSeen: z.number(),
  examples: z.array(z.string()),
});
export type Failure = z.infer<typeof failureSchema>;

const sideSchema = z.object({
  label: z.string(),
  /** Those with a value of the metric. */
  cases: z.number(),
  mean: z.number().nullable(),
  release: z.string().optional(),
  runId: z.string().optional(),
  from: z.number().optional(),
  to: z.number().optional(),
});
export type SideName = Omit<z.infer<typeof sideSchema>, 'cases' | 'mean'>;

export const diagnosisSchema = z.object({
  metric: z.string(),
  verdict: z.enum(['worse', 'better', 'no-clear-change', 'too-few']),
  summary: z.string().describe('What changed, in one sentence.'),
  conclusion: z.string().optional().describe('What the findings leave unexplained.'),
  ...sidesOf(sideSchema.optional()).shape,
  since: z.number().optional().describe('The time that parts the two sides, given or found.'),
  difference: z.number().nullable().describe("The candidate's mean less the baseline's."),
  interval: intervalSchema,
  findings: z.array(findingSchema).describe('The strongest first.'),
  unexplained: z.number().nullable().describe('The share of the difference that no finding accounts for.'),
  otherChanges: z.array(changeSchema).describe('What changed too, and is not blamed.'),
  failures: z.array(failureSchema).describe('Errors by step and message, those that grew most first.'),
  exact: z.boolean().describe('False if some cases were not read. The warnings say which.'),
  warnings: z.array(z.string()),
});
export type Diagnosis = z.infer<typeof diagnosisSchema>;
