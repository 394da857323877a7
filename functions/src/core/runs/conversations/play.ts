// Plays a row's conversation to the target, one turn after another. Each turn is called, and filled from its trace, as a row is.
import { randomUUID } from 'node:crypto';
import pMap from 'p-map';
import { caseSchema, type Turn } from '../../cases/case.js';
import { isConversation, readTurns } from '../../datasets/conversation.js';
import { MAX_ROW_BYTES } from '../../datasets/limits.js';
import { jsonBytes } from '../../datasets/pages.js';
import type { RawRow } from '../../datasets/row.js';
import { roundDollars } from '../../prices/prices.js';
import { historyOf } from '../../cases/turns.js';
import { sum } from '../../stats/intervals.js';
import { messageOf } from '../../support/errors.js';
import { pickFields } from '../../support/schemas.js';
import { defined } from '../../traces/values.js';
import type { Inference } from '../infer.js';
import { flatten } from '../row.js';
import type { RunRow } from '../run.js';
import { maxTurnsOf, needsSimulation, type SimulatedUser } from './simulated-user.js';

const NOT_PLAYED = 'It was not played, because an earlier turn failed.';

/** What a turn brings along. What an earlier call left in it would pass for the target's own. */
function scriptOf(turn: RawRow): RawRow {
  const kept = ['input', 'flowInput', 'reference'];
  const isGiven = (name: string): boolean =>
    kept.includes(name) || !(name in caseSchema.shape || name === 'traceId');
  return Object.fromEntries(Object.entries(turn).filter(([name]) => isGiven(name)));
}

function totalOf(turns: RunRow[], field: 'latencyMs' | 'cost'): number | undefined {
  const amounts = turns.flatMap((turn) => turn[field] ?? []);
  return amounts.length === turns.length && turns.length > 0 ? sum(amounts) : undefined;
}

async function play(
  { awaitsTarget, ...row }: RunRow,
  infer: Inference,
  user: SimulatedUser,
): Promise<RunRow> {
  const flat = flatten(row);
  const simulated = needsSimulation(flat);
  const script = simulated ? [] : readTurns(flat).map(scriptOf);
  const limit = simulated ? maxTurnsOf(flat) : script.length;
  const { turns: given, stoppedAtLimit, ...columns } = row.columns ?? {};
  const sessionId = randomUUID();
  const history: Turn[] = [...(row.history ?? [])];
  const answers: RunRow[] = [];
  let extractorError: string | undefined;

  while (answers.length < limit && answers.at(-1)?.error === undefined) {
    if (simulated) {
      const input = await user(flat, history).catch((error: unknown) => {
        extractorError = `The simulated user failed at turn ${answers.length + 1}. ${messageOf(error)}`;
      });
      if (input === undefined) break;
      script.push({ input });
    }
    const { input, flowInput, reference, ...own } = script[answers.length] ?? {};
    const turn = {
      id: row.id,
      input,
      flowInput,
      reference,
      history: [...history],
      columns: { ...columns, ...own },
      scores: [],
    };
    const answer = await infer.call(defined(turn), sessionId);
    answers.push(answer);
    history.push(...historyOf([answer]));
  }

  // Only now, so that no turn waits for the trace of the one before.
  const played = await pMap(answers, (answer) => infer.complete(answer), { concurrency: 8 });
  const turns = script.map((turn, at) => {
    const answer = played[at];
    if (!answer) return { ...turn, error: NOT_PLAYED };
    const { history: earlier, ...fields } = pickFields(caseSchema, answer);
    return defined({ ...fields, ...turn, traceId: answer.traceIds?.[0] });
  });
  const failure = played.at(-1)?.error;
  const cost = totalOf(played, 'cost');
  const whole = defined<RunRow>({
    ...row,
    error: failure === undefined ? undefined : `Turn ${played.length}: ${failure}`,
    extractorError,
    latencyMs: totalOf(played, 'latencyMs'),
    ...(cost !== undefined && { cost: roundDollars(cost), usage: played.flatMap(({ usage = [] }) => usage) }),
    traceIds: played.flatMap(({ traceIds = [] }) => traceIds),
    columns: { ...columns, turns, ...(simulated && { simulated, stoppedAtLimit: played.length === limit }) },
  });
  if (jsonBytes(whole) <= MAX_ROW_BYTES) return whole;
  const error = `Its turns are larger than a row's limit of ${MAX_ROW_BYTES / 2 ** 20} MB.`;
  return {
    ...row,
    error,
    columns: {
      ...columns,
      turns: script.map((turn) => ({ ...turn, error })),
      ...(simulated && { simulated }),
    },
  };
}

/** The same inference, which also plays rows that are conversations. */
export function withConversations(infer: Inference, user: SimulatedUser): Inference {
  return {
    ...infer,
    call: (row) => (isConversation(flatten(row)) ? play(row, infer, user) : infer.call(row)),
  };
}
