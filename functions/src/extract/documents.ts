import { z } from 'zod';

const fieldPath = z.string().regex(/^[^.]+(\.[^.]+)*$/, 'expected a field, such as "answer" or "reply.text"');

/** The config's `documents`: which of an app's own Firestore documents are cases. */
export const documentsSchema = z.array(
  z.strictObject({
    path: z.string(),
    flow: z.string().min(1).optional(),
    database: z.string().min(1).optional(),
    input: fieldPath,
    output: fieldPath,
    context: fieldPath.optional(),
    reference: fieldPath.optional(),
  }),
);
