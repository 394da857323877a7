import { z } from 'zod';
import { timeSchema } from '../support/schemas.js';
import { HAS } from './has.js';

const MAX_CONDITIONS = 20;

/** Filters on stored traces, as they are written. They all apply to one and the same case. */
export const filterTextSchema = z.strictObject({
  flow: z.string().optional(),
  label: z.string().optional(),
  release: z.string().optional(),
  sessionId: z.string().optional(),
  userId: z.string().optional(),
  origin: z.enum(['production', 'evaluator', 'run']).optional(),
  /** A metric, or `metric/name`, whose pass rule the case missed. */
  failing: z.string().optional(),
  /** `error`: the flow failed. `errored` and `pending`: a score has that state. The others are said of the trace. */
  has: z.enum(HAS).optional(),
  where: z
    .array(z.string().max(1000))
    .max(MAX_CONDITIONS)
    .optional()
    .describe('Conditions such as `tenant=acme` or `quality<0.1`, all of which must hold.'),
  q: z.string().max(500).optional().describe('Text that the input or the output holds, in any letter case.'),
  from: timeSchema.in.optional(),
  to: timeSchema.in.optional(),
});
export type FilterText = z.infer<typeof filterTextSchema>;
