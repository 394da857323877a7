// The judge's model plays the user of a row that has a goal. Its calls count against the budget for runs.
import { z } from 'zod';
import type { Turn } from '../../cases/case.js';
import type { RawRow } from '../../datasets/row.js';
import type { Judging } from '../../judges/judging.js';
import { looseBoolean } from '../../judges/prompts/scale.js';
import type { Models } from '../../judges/providers/config.js';
import { InputError, messageOf } from '../../support/errors.js';
import { isBlank } from '../../support/text.js';
import { defined } from '../../traces/values.js';

const DEFAULT_TURNS = 8;
const MAX_TURNS = 50;

const INSTRUCTIONS = `You play a person who is chatting with an assistant, in order to test that assistant. The goal says what \
you want, and the persona who you are. Write only your own next message, as that person would type it: short, in the goal's \
language, and with no more than they would say at once. Never act as the assistant, never solve your own problem, and never say \
that this is a test. Make up a detail if you are asked for one that you were not given, and keep to it.

If you have got what you wanted, or that person would now give up, set "done" to true and leave "message" empty. Otherwise set \
"done" to false. If the conversation is empty, open it.`;

const replySchema = z.object({
  done: looseBoolean,
  message: z.preprocess((value) => value ?? '', z.string()),
});

/** A row with turns of its own is played as it is written, unless a simulated user wrote those. */
export function needsSimulation({ goal, turns, simulated }: RawRow): boolean {
  return (
    typeof goal === 'string' && (String(simulated) === 'true' || !Array.isArray(turns) || turns.length === 0)
  );
}

export function maxTurnsOf({ maxTurns, testCaseId }: RawRow): number {
  const limit = maxTurns === undefined || isBlank(maxTurns) ? DEFAULT_TURNS : Number(maxTurns);
  if (Number.isInteger(limit) && limit >= 1 && limit <= MAX_TURNS) return limit;
  throw new InputError(`Row ${String(testCaseId)}: maxTurns must be a whole number from 1 to ${MAX_TURNS}.`);
}

/** Gives the user's next message, or undefined once they are done. Rejects if the judge cannot be asked. */
export type SimulatedUser = (row: RawRow, conversation: Turn[]) => Promise<string | undefined>;

export function createSimulatedUser(judging: Judging, { judge }: Models): SimulatedUser {
  const metric = { name: 'simulated user', version: '1', uses: ['judge' as const], judge };
  return async ({ goal, persona }, conversation) => {
    let reply: z.infer<typeof replySchema> | undefined;
    let failure: unknown;
    const [held] = await judging.score({ metric, fields: {} }, async ({ ask }) => {
      const data = defined({ goal, persona, conversation });
      reply = await ask({ instructions: INSTRUCTIONS, data, schema: replySchema }).catch(
        (error: unknown) => void (failure = error),
      );
      return [];
    });
    if (!reply) throw new Error(held?.reason ?? messageOf(failure));
    // A user who is done before saying anything would leave nothing to score.
    const isDone = isBlank(reply.message) || (reply.done && conversation.length > 0);
    if (isDone && conversation.length === 0) throw new Error('It did not open the conversation.');
    return isDone ? undefined : reply.message;
  };
}
