import { z } from 'zod';

export const datasetParams = z.object({ datasetId: z.string() });

export const versionQuery = z.strictObject({
  version: z.coerce.number().int().min(1).optional().describe('Without it, the newest.'),
});
