import { useQueries, useQuery, type UseQueryResult } from '@tanstack/react-query';
import { Link } from '@tanstack/react-router';
import { type ReactNode, useMemo } from 'react';
import { isActive } from '../../../../../functions/src/core/runs/state.js';
import { withEvaluation, withFiguresOf } from '../../../../../functions/src/core/runs/columns.js';
import type { Run, RunRow } from '../../../../../functions/src/core/runs/run.js';
import { plural } from '../../../../../functions/src/core/support/text.js';
import { Failure, Loaded, Notice } from '../../../components/feedback.js';
import { Section } from '../../../components/page.js';
import { formatCount, formatTime } from '../../../lib/format.js';
import { toggled } from '../../../lib/forms.js';
import { useView } from '../../../lib/view.js';
import { nameOf, StateBadge } from '../labels.js';
import { Aggregates } from './aggregates.js';
import { RunBreakdown } from './breakdown.js';
import { rowsQuery } from './load-rows.js';
import { Logged } from './logged.js';
import { AgainstPeople } from './people.js';
import { RowTable } from './row-table.js';
import { useEvaluations } from './use-evaluations.js';

function combine(results: UseQueryResult<RunRow[]>[]): {
  rows: RunRow[][];
  loading: boolean;
  error: Error | null;
} {
  return {
    loading: results.some(({ data }) => !data),
    rows: results.map(({ data }) => data ?? []),
    error: results.find(({ error }) => error)?.error ?? null,
  };
}

export function Results({ run }: { run: Run }): ReactNode {
  const [, setView] = useView();
  const own = useQuery(rowsQuery(run));
  const { related, appended, missing } = useEvaluations(run);
  const figures = appended.reduce(withFiguresOf, run);
  const others = useQueries({ queries: appended.map(rowsQuery), combine });
  const { metricVersions } = run;
  const rows = useMemo(
    () =>
      own.data &&
      appended
        .map((each, index) => ({ ...each, rows: others.rows[index] ?? [] }))
        .reduce(withEvaluation, { metricVersions, rows: own.data }).rows,
    [own.data, metricVersions, appended, others.rows],
  );
  const whole = own.data?.length === run.rows;
  const toggle = (id: string): void =>
    setView({
      append: toggled(
        appended.map((each) => each.id),
        id,
      ).join(','),
    });
  return (
    <>
      {missing > 0 && (
        <Notice tone="warn">
          {plural(missing, 'evaluation')} that this address appends cannot be shown: deleted, or not done.
        </Notice>
      )}
      {figures.aggregates.length > 0 && (
        <Aggregates run={figures} rows={whole && !others.loading ? rows : undefined} />
      )}
      {run.state === 'done' && <AgainstPeople run={run} />}
      <Logged run={figures} />
      {run.state === 'done' && own.data && <RunBreakdown run={run} rows={own.data} />}
      {related.length > 0 && (
        <Section title="Evaluations of this run" aside="Tick one to append its scores and figures.">
          <ul className="card divided">
            {related.map((each) => (
              <li key={each.id} className="row">
                <label className="choice grow">
                  <input
                    type="checkbox"
                    disabled={each.state !== 'done'}
                    checked={appended.includes(each)}
                    onChange={() => toggle(each.id)}
                  />
                  <strong>{nameOf(each)}</strong>{' '}
                  <span className="muted truncate">{each.metrics.join(', ')}</span>
                </label>
                <StateBadge run={each} />
                <Link to="/runs/$runId" params={{ runId: each.id }} className="small">
                  {formatTime(each.createdAt)}
                </Link>
              </li>
            ))}
          </ul>
        </Section>
      )}
      <Section title="Rows">
        <Failure error={others.error} />
        <Loaded query={{ ...own, data: rows }}>
          {(rows) => (
            <>
              {!whole && (
                <Notice>
                  These are the first {formatCount(rows.length)} of {formatCount(run.rows)} rows.{' '}
                  {isActive(run)
                    ? 'The rest show when the run ends.'
                    : 'The means cover all of them, and so does tracegrade runs export.'}
                </Notice>
              )}
              <RowTable rows={rows} reviewedRun={run.state === 'done' ? run.id : undefined} mayDraw={whole} />
            </>
          )}
        </Loaded>
      </Section>
    </>
  );
}
