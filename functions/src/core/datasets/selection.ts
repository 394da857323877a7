import { z } from 'zod';
import { filterTextSchema } from '../filters/filter.js';
import { MAX_SELECTED_CASES } from '../support/field-limits.js';
import { plural } from '../support/text.js';
import type { Settings } from './dataset.js';
import type { RawRow } from './row.js';

/** Cases of stored traces, to add to a dataset or to evaluate. Unless `origin` says otherwise, they are production's. */
export const selectionSchema = filterTextSchema.extend({
  limit: z
    .int()
    .min(1)
    .max(MAX_SELECTED_CASES)
    .optional()
    .describe('How many of the newest cases. 100 by default.'),
});
export type CaseSelection = z.infer<typeof selectionSchema>;

export function repeatWarnings(cases: number, distinct: number): string[] {
  if (cases === distinct) return [];
  return [
    `${plural(cases, 'case')} matched, of which ${distinct} differ. Each is taken once, from its newest trace.`,
  ];
}

/** A new dataset of these cases is run on their flow, and scored by the metric that they failed. */
export function usualSettings(rawRows: RawRow[], failed?: { name: string }): Settings {
  const [flow, other] = new Set(rawRows.map((row) => row.flow));
  return {
    ...(typeof flow === 'string' && other === undefined ? { type: 'flow', target: flow } : { type: 'raw' }),
    ...(failed && { metrics: [failed.name] }),
  };
}
