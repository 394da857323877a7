import type { ReactNode } from 'react';
import type { CaseView } from '../../../../../functions/src/core/monitors/preview.js';
import { Section } from '../../../components/page.js';
import { ScoreItems } from '../../../scores/score.js';

function Reasons({ monitors }: { monitors: CaseView['monitors'] }): ReactNode {
  return (
    <ul className="stack tight">
      {monitors.map(({ name, reason }, index) => (
        <li key={index} className="small">
          Monitor "{name}"<p className="reason">{reason}</p>
        </li>
      ))}
    </ul>
  );
}

/** The scores, and why this flow's monitors gave none. Those of other flows are folded away. */
export function Scores({ traceCase }: { traceCase: CaseView }): ReactNode {
  const { scores, monitors, unmonitored, outdated } = traceCase;
  const silent = monitors.filter(({ per, outcome, relevant }) => relevant && (per ?? outcome !== 'sampled'));
  const others = monitors.filter(({ relevant }) => !relevant);
  return (
    <Section title="Scores">
      <div className="card divided">
        <ScoreItems scores={scores} />
        {outdated.length > 0 && (
          <p className="reason">
            The present config would score {outdated.join(', ')} anew. <code>tracegrade backfill</code> does
            that.
          </p>
        )}
        {unmonitored && <p className="reason">{unmonitored}</p>}
        {silent.length > 0 && <Reasons monitors={silent} />}
        {others.length > 0 && (
          <details>
            <summary>Monitors that do not apply ({others.length})</summary>
            <Reasons monitors={others} />
          </details>
        )}
      </div>
    </Section>
  );
}
