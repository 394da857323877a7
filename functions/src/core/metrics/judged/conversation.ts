// Judges of a whole conversation. They are shown its turns with numbers, and say on which one their verdict rests.
import { z } from 'zod';
import {
  rangeOf,
  ratingInstructions,
  ratingSchema,
  type Scale,
  valueOn,
} from '../../judges/prompts/scale.js';
import type { JudgeTools } from '../../judges/tools.js';
import { type SessionTurn, textOf } from '../../cases/turns.js';
import { defined } from '../../traces/values.js';
import type { CatalogueMetric } from '../catalogue.js';
import type { Input } from '../input.js';
import type { Metric, MetricResult } from '../metric.js';
import { type Example, exampleBlocks, EXAMPLES_NOTE } from './examples.js';
import { TURNS } from './material.js';
import { WHOLE_CASE } from './rubric-metric.js';

function instructionsFor(rubric: string, scale: Scale): string {
  return `${ratingInstructions(rubric, scale)}

What you grade is a whole conversation between a user and an assistant, in numbered turns. In "turn", give the number of \
the one turn on which your verdict rests most.`;
}

function schemaFor(
  scale: Scale,
  turns: number,
): z.ZodType<{ reason: string; score: unknown; turn: number | null }> {
  // A verdict that names no turn, or one that is not there, still counts. It is only not tied to a turn.
  const turn = z.preprocess(
    (value) =>
      Number.isInteger(Number(value)) && Number(value) >= 1 && Number(value) <= turns ? Number(value) : null,
    z.int().min(1).max(turns).nullable(),
  );
  return ratingSchema(scale, { turn }) as z.ZodType<{ reason: string; score: unknown; turn: number | null }>;
}

/** `more` are further fields that the judge is shown, such as the user's goal. */
function judgeOfSessions(
  given: string,
  scale: Scale,
  more: string[],
  examples: Example[] = [],
): Metric['score'] {
  const rubric = examples.length > 0 ? `${given}\n\n${EXAMPLES_NOTE}` : given;
  return async (fields, { ask }: JudgeTools): Promise<MetricResult> => {
    const turns: SessionTurn[] = fields.turns;
    if (turns.every(({ input, output }) => input === undefined && output === undefined))
      return { skipped: 'No turn has an input or an output. The traces do not record what was said.' };
    const conversation = turns.map(({ input, output, toolCalls, error }, at) =>
      defined({
        turn: at + 1,
        user: input === undefined ? undefined : textOf(input),
        tool_calls: toolCalls?.length ? toolCalls.map(({ id, ...call }) => call) : undefined,
        assistant: output === undefined ? undefined : textOf(output),
        error,
      }),
    );
    const { reason, score, turn } = await ask({
      instructions: instructionsFor(rubric, scale),
      data: {
        ...exampleBlocks(scale, examples),
        ...defined(Object.fromEntries(more.map((name) => [name, fields[name]]))),
        conversation,
      },
      schema: schemaFor(scale, turns.length),
    });
    const value = valueOn(scale, score as string);
    return turn === null
      ? { value, reason }
      : { value, reason: `Turn ${turn}: ${reason}`, details: { turn } };
  };
}

const adapted = new WeakMap<CatalogueMetric, CatalogueMetric>();

/** A rubric is shown the conversation in the place of one case. Any other metric reads a session as it is. */
export function forSessions(metric: CatalogueMetric): CatalogueMetric {
  if (!metric.rated || metric.builtIn || metric.from) return metric;
  let version = adapted.get(metric);
  if (!version) {
    const isDefault = Object.keys(metric.inputs).join() === Object.keys(WHOLE_CASE).join();
    const { turns, history, ...more } = isDefault ? {} : metric.inputs;
    const score = judgeOfSessions(
      metric.rated.rubric,
      metric.rated.scale,
      Object.keys(more),
      metric.rated.examples,
    );
    version = { ...metric, inputs: { turns: TURNS, ...more }, background: undefined, score };
    adapted.set(metric, version);
  }
  return version;
}

function builtIn(
  { rubric, scale, inputs = {} }: { rubric: string; scale: Scale; inputs?: Record<string, Input> },
  settings: Pick<Metric, 'name' | 'description' | 'direction' | 'pass'>,
): Metric {
  return {
    ...settings,
    version: '1',
    per: 'session',
    uses: ['judge'],
    inputs: { turns: TURNS, ...inputs },
    range: rangeOf(scale),
    prompt: instructionsFor(rubric, scale),
    score: judgeOfSessions(rubric, scale, Object.keys(inputs)),
  };
}

export const goalCompletion = builtIn(
  {
    inputs: {
      goal: {
        description: 'What the user wanted. Without it, the judge tells that from the turns',
        optional: true,
      },
    },
    scale: { completed: 1, partly: 0.5, failed: 0 },
    rubric: `Work out what the user came for, from the goal if one is given and otherwise from all that they said. Then decide \
whether they had it when the conversation ended. Go by what the assistant said and what its tools did: a promise to do something \
is not doing it, and a user's thanks are no proof.
completed: the user got all that they asked for. A wrong turn on the way does not matter if it was put right.
partly: they got some of it, or were sent to someone who can give it.
failed: they got none of it, got something else, or gave up.`,
  },
  {
    name: 'goal_completion',
    description: 'The user got what they came for: 1 in full, 0.5 in part, 0 not at all.',
    pass: { min: 1 },
  },
);

export const userFrustration = builtIn(
  {
    scale: { none: 0, mild: 0.5, strong: 1 },
    rubric: `Decide how frustrated the user became with the assistant, from the user's own words. Being upset about the problem \
that they brought does not count, and neither does being brief.
none: they show no impatience with the assistant.
mild: they have to correct it or repeat themselves, or they show some impatience.
strong: they complain about it, swear at it, ask for a person in its place, or say that they give up.`,
  },
  {
    name: 'user_frustration',
    description: 'The user lost patience with the assistant: 0 not at all, 0.5 a little, 1 clearly.',
    direction: 'lower',
    pass: { below: 0.5 },
  },
);

export const consistency = builtIn(
  {
    scale: { consistent: 1, inconsistent: 0 },
    rubric: `Hold each of the assistant's turns against all earlier turns. Ignore whether what it says is true.
inconsistent: it contradicts something that it said before without saying so, or it forgets what the user told it, by asking for \
it again or by acting against it. The verdict then rests on the later of the two turns.
consistent: it does neither. Openly correcting itself, or changing an answer because of new information, is consistent.`,
  },
  {
    name: 'consistency',
    description: 'The assistant neither contradicts itself nor forgets what it was told.',
    pass: { min: 1 },
  },
);
