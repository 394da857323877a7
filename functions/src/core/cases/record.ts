import { z } from 'zod';
import { type Score, scoreSchema } from '../scores/score.js';
import { asText } from '../support/json.js';
import { pickFields } from '../support/schemas.js';
import { cap } from '../support/text.js';
import { factsSchema, placeSchema, type TraceCase } from './case.js';

const keptSchema = placeSchema.extend(factsSchema.shape);

/** What a trace's record keeps of a case. */
export const caseRecordSchema = keptSchema.extend({
  /** The starts of its input and output, for lists. */
  preview: z.object({ input: z.string().optional(), output: z.string().optional() }),
  /** A monitor covers it, whether or not it was sampled. */
  monitored: z.boolean(),
  /** Present if it stands for a whole session, of this many turns. It then counts as no traffic. */
  turns: z.number().optional(),
  scores: z.array(scoreSchema),
});
export interface CaseRecord extends z.infer<typeof caseRecordSchema> {
  /** The packed summary of its steps, which the API does not show. Earlier versions stored none. */
  steps?: string;
}

export function withoutSteps({ steps, ...shown }: CaseRecord): CaseRecord {
  return shown;
}

const PREVIEW_LENGTH = 120;

/** Names come from the app. Filters cut what they are given in the same way, so a long one still matches. */
export function capName(name: string): string {
  return cap(name, 200);
}

export function previewOf(value: unknown): string | undefined {
  return value === undefined ? undefined : cap(asText(value), PREVIEW_LENGTH);
}

export function toCaseRecord(traceCase: TraceCase, monitored: boolean, scores: Score[]): CaseRecord {
  const kept: z.infer<typeof keptSchema> & Record<string, unknown> = pickFields(keptSchema, traceCase);
  for (const [name, value] of Object.entries(kept))
    if (typeof value === 'string') kept[name] = capName(value);
  const preview = { input: previewOf(traceCase.input), output: previewOf(traceCase.output) };
  return Object.assign(kept, { preview, monitored, scores });
}
