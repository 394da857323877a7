import { z } from 'zod';
import { categoriesOf } from '../judges/prompts/scale.js';
import { modelIdentity } from '../judges/providers/config.js';
import { passRuleSchema } from '../scores/pass-rule.js';
import { pickFields } from '../support/schemas.js';
import type { CatalogueMetric } from './catalogue.js';
import { inputSchema } from './input.js';

/** What a reader may know of a metric: no code, keys or server addresses. */
export const metricDescriptionSchema = z.object({
  name: z.string(),
  description: z.string().optional(),
  version: z.string(),
  /** `session` if it scores whole conversations. */
  per: z.enum(['case', 'session']).optional(),
  /** False for the config's own metrics. */
  builtIn: z.boolean(),
  /** The built-in that it reuses, and the inputs that it fixes. */
  from: z.string().optional(),
  with: z.record(z.string(), z.unknown()).optional(),
  inputs: z.array(z.object({ name: z.string(), ...inputSchema.shape })),
  range: z.tuple([z.number(), z.number()]).optional(),
  /** How numbers and booleans are compared, if it gives those. */
  direction: z.enum(['higher', 'lower']),
  /** `direction`, where it is known to give numbers or booleans. Categories have no order. */
  better: z.enum(['higher', 'lower']).optional(),
  /** The labels that a rubric's judge chooses from. */
  categories: z.array(z.string()).optional(),
  pass: passRuleSchema.optional(),
  /** What it pays for. */
  uses: z.array(z.enum(['judge', 'embedder', 'service'])),
  /** Paid calls per case. */
  calls: z.number(),
  /** Provider and model. Absent where it uses none, or none is configured. */
  judge: z.string().optional(),
  embedder: z.string().optional(),
  prompt: z.string().optional(),
});
export type MetricDescription = z.infer<typeof metricDescriptionSchema>;

/** Code may return anything, so only its settings can tell that its values have an order. */
function isOrdered({ rated, pass, range, builtIn, from, declaresDirection }: CatalogueMetric): boolean {
  if (rated) return categoriesOf(rated.scale) === undefined;
  if (pass) return typeof pass.equals !== 'string';
  return builtIn || declaresDirection || from !== undefined || range !== undefined;
}

export function describeMetric(metric: CatalogueMetric): MetricDescription {
  const { from, inputs, judge, embedder, ...settings } = metric;
  const fixed = Object.entries(metric.fixed).map(([input, value]): [string, unknown] => [
    input,
    value instanceof RegExp ? `${value}` : value,
  ]);
  return pickFields(metricDescriptionSchema, {
    ...settings,
    better: isOrdered(metric) ? metric.direction : undefined,
    categories: metric.rated && categoriesOf(metric.rated.scale),
    from,
    with: from === undefined ? undefined : Object.fromEntries(fixed),
    inputs: Object.entries(inputs).map(([name, input]) => ({ name, ...input })),
    judge: modelIdentity(judge) || undefined,
    embedder: modelIdentity(embedder) || undefined,
  });
}
