import { type ReactNode, useState } from 'react';
import type { Score } from '../../../functions/src/core/scores/score.js';
import { textOf } from '../../../functions/src/core/cases/turns.js';
import { plural } from '../../../functions/src/core/support/text.js';
import { ScoreBadge, ScoreItems } from '../scores/score.js';
import { TraceLinks } from '../content/trace-links.js';
import { Value } from '../content/value.js';

export interface ChatTurn {
  input?: unknown;
  output?: unknown;
  error?: unknown;
  traceId?: string;
  scores: Score[];
  /** Shown beside its number, such as its time and cost. */
  facts?: string;
  footer?: ReactNode;
}

const TURNS_AT_ONCE = 100;

function Said({ role, value }: { role: 'user' | 'assistant'; value: unknown }): ReactNode {
  if (value === undefined) return null;
  return (
    <div className="message stack tight" data-role={role}>
      <span className="label">{role}</span>
      <Value value={textOf(value)} plain />
    </div>
  );
}

/** A conversation of production or of a run, turn by turn. */
export function Chat({ turns }: { turns: ChatTurn[] }): ReactNode {
  const [shown, setShown] = useState(TURNS_AT_ONCE);
  return (
    <ol className="card divided" aria-label="Turns">
      {turns.slice(0, shown).map(({ input, output, error, traceId, scores, facts, footer }, at) => (
        <li key={at} className="stack tight">
          <div className="row apart">
            <p>
              <strong>Turn {at + 1}</strong> <span className="muted small">{facts}</span>
            </p>
            <TraceLinks traceIds={traceId === undefined ? [] : [traceId]} />
          </div>
          <Said role="user" value={input} />
          <Said role="assistant" value={output} />
          {error !== undefined && <p className="block bad toned">Failed: {textOf(error)}</p>}
          <div className="row tight">
            {scores.map((score, index) => (
              <ScoreBadge key={index} score={score} named />
            ))}
            {footer}
          </div>
          {scores.some(({ reason, details }) => reason ?? details) && (
            <details>
              <summary>Reasons</summary>
              <div className="stack">
                <ScoreItems scores={scores} />
              </div>
            </details>
          )}
        </li>
      ))}
      {turns.length > shown && (
        <li>
          <button className="link" onClick={() => setShown(shown + TURNS_AT_ONCE)}>
            Show more of the {plural(turns.length - shown, 'later turn')}
          </button>
        </li>
      )}
    </ol>
  );
}
