import type { ReactNode } from 'react';
import { isConversation, readTurns } from '../../../functions/src/core/datasets/conversation.js';
import type { RunRow } from '../../../functions/src/core/runs/run.js';
import { Notice } from '../components/feedback.js';
import { Chat, type ChatTurn } from './chat.js';

/** None if the row is one case. */
export function turnsOfRow({ input, output, columns, scores }: RunRow): ChatTurn[] {
  const row = { ...columns, input, output };
  return (isConversation(row) ? readTurns(row) : []).map((turn, at) => ({
    ...turn,
    traceId: typeof turn.traceId === 'string' ? turn.traceId : undefined,
    scores: scores.filter((score) => score.turn === at + 1),
  }));
}

export function RowChat({ row }: { row: RunRow }): ReactNode {
  const turns = turnsOfRow(row);
  const { simulated, stoppedAtLimit } = row.columns ?? {};
  if (turns.length === 0) return null;
  return (
    <>
      {simulated === true && (
        <Notice>
          Simulated: a model played the user.
          {stoppedAtLimit === true && ' It was stopped at the limit of turns.'}
        </Notice>
      )}
      <Chat turns={turns} />
    </>
  );
}
