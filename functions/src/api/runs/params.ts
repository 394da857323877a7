import { z } from 'zod';

export const runParams = z.object({
  runId: z.string().min(1).max(1500).describe("A run's id, or a name for the newest run of that name."),
});
