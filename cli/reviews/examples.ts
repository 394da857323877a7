// `reviews examples`: cases on which a judge and people disagree, in the form that a rubric's `examples` take.
import { type Example, verdictOn } from '../../functions/src/core/metrics/judged/examples.js';
import { groupBy } from '../../functions/src/core/support/collections.js';
import { InputError } from '../../functions/src/core/support/errors.js';
import { plural } from '../../functions/src/core/support/text.js';
import type { Client } from '../../sdk/client.js';
import { loadConfig } from '../config/load.js';
import { writeOutputFile } from '../files/write.js';
import { note, printJson } from '../output/print.js';
import type { TryOptions } from './try.js';

export interface ExampleOptions extends TryOptions {
  limit: number;
  output?: string;
}

export async function drawExamples(client: Client, name: string, options: ExampleOptions): Promise<void> {
  const { flow, release, from, to, reviewMetric, threshold, reviewThreshold, limit, output } = options;
  const { rated, inputs } = (await loadConfig(options.config)).config.catalogue.find(name);
  if (!rated)
    throw new InputError(
      `Only a rubric takes examples, and "${name}" is none. \`tracegrade metrics new\` starts one.`,
    );
  const query = { metric: name, flow, release, from, to, reviewMetric, threshold, reviewThreshold };
  const { disagreements } = await client.request('GET /api/v1/reviews/agreement', { query });
  const earlier = rated.examples ?? [];
  const fresh = disagreements.filter(
    ({ traceId, turns }) => turns === undefined && !earlier.some((each) => each.traceId === traceId),
  );
  if (fresh.length === 0)
    throw new InputError(`No reviewed case on which ${name} and people disagree is left to draw from.`);

  // A comment teaches more than a bare verdict. Each verdict gets its turn, or the judge would only learn to lean one way.
  const explained = fresh.toSorted(
    (a, b) =>
      Number(b.reviews.some(({ comment }) => comment)) - Number(a.reviews.some(({ comment }) => comment)),
  );
  const chosen = [...groupBy(explained, ({ review }) => review).values()]
    .flatMap((cases) => cases.map((each, turn) => ({ each, turn })))
    .sort((a, b) => a.turn - b.turn)
    .slice(0, limit);
  const examples = await Promise.all(
    chosen.map(async ({ each: { traceId, spanId, review, reviews } }): Promise<Example> => {
      const { cases } = await client.request('GET /api/v1/traces/:traceId', { params: { traceId } });
      const fields = Object.entries(cases.find((each) => each.spanId === spanId) ?? {}).filter(
        ([field, value]) => Object.hasOwn(inputs, field) && !(Array.isArray(value) && value.length === 0),
      );
      const isOnScale =
        (typeof review === 'boolean') === (rated.scale === 'boolean') &&
        verdictOn(rated.scale, review) !== undefined;
      if (!isOnScale && typeof review !== 'boolean')
        throw new InputError(
          `The review ${JSON.stringify(review)} of trace ${traceId} is not on the rubric's scale, and is no pass or fail.`,
        );
      const reason = reviews.find(({ value, comment }) => value === review && comment)?.comment;
      return {
        ...Object.fromEntries(fields),
        ...(isOnScale ? { score: review } : { passes: review === true }),
        reason,
        traceId,
      };
    }),
  );
  const all = [...earlier, ...examples];
  if (output === undefined) printJson(all);
  else await writeOutputFile(output, `${JSON.stringify(all, null, 2)}\n`);
  const kept = earlier.length > 0 ? `, after the ${earlier.length} that the rubric has` : '';
  note(
    `${output === undefined ? 'Drew' : `Wrote to ${output}`} ${plural(examples.length, 'example')}${kept}. They hold what your users wrote, so read them first.`,
  );
  note(
    `Give them to the rubric as its \`examples\`, and then run: tracegrade reviews agreement ${name} --try`,
  );
}
