import { type ReactNode, useMemo } from 'react';
import type { Run, RunRow } from '../../../../../functions/src/core/runs/run.js';
import type { Aggregate } from '../../../../../functions/src/core/scores/aggregate.js';
import { formatNumber } from '../../../../../functions/src/core/scores/format.js';
import { findScore, metricOfKey } from '../../../../../functions/src/core/scores/keys.js';
import { useMetricFinder } from '../../../api/queries.js';
import { binsOf } from '../../../charts/bins.js';
import { CategoryShares, Histogram, Shares } from '../../../charts/distribution.js';
import { Section } from '../../../components/page.js';
import { formatCount } from '../../../lib/format.js';
import { useView } from '../../../lib/view.js';
import { Mean, PassRate } from '../../../scores/aggregate.js';
import { showRows } from './row-table.js';

/** `rows` is given only once all are there: a histogram of some would mislead. */
export function Aggregates({ run, rows }: { run: Run; rows?: RunRow[] }): ReactNode {
  const [, setView] = useView();
  const declared = run.metricVersions.map(({ metric, direction }) => ({ name: metric, direction }));
  const showFailed = (metric: string): void => {
    setView({ show: 'failing', metric, q: undefined, group: undefined });
    showRows();
  };
  return (
    <Section title="Scores">
      <div className="grid aggregates">
        {run.aggregates.map((aggregate) => {
          const { metric, median, sd = null, passRate } = aggregate;
          const direction = metricOfKey(declared, metric)?.direction;
          return (
            <article key={metric} className="card padded stack tight">
              <div className="row apart">
                <h3>{metric}</h3>
                {direction && aggregate.mean !== null && (
                  <span className="muted small">{direction} is better</span>
                )}
              </div>
              <Mean aggregate={aggregate} big />
              <PassRate aggregate={aggregate} />
              <div className="distribution stack tight">
                <Distribution aggregate={aggregate} rows={rows} />
                <div className="row apart muted small">
                  {median !== undefined && `median ${formatNumber(median)} · sd ${formatNumber(sd)}`}
                  {passRate && passRate.failed > 0 && (
                    <button className="link" onClick={() => showFailed(metric)}>
                      Show the {formatCount(passRate.failed)} that failed
                    </button>
                  )}
                </div>
              </div>
            </article>
          );
        })}
      </div>
    </Section>
  );
}

function Distribution({ aggregate, rows }: { aggregate: Aggregate; rows?: RunRow[] }): ReactNode {
  const { metric, kind, categories, scored } = aggregate;
  const range = useMetricFinder()(metric)?.range;
  const bins = useMemo(() => {
    const values = rows?.flatMap(({ scores }) => findScore(scores, metric)?.value ?? []) ?? [];
    if (kind !== 'boolean') return binsOf(values.map(Number), range);
    return [true, false].map((side) => ({
      label: String(side),
      count: values.filter((value) => value === side).length,
    }));
  }, [rows, metric, kind, range]);
  if (categories) return <CategoryShares figures={aggregate} />;
  if (!rows || scored === 0) return null;
  return kind === 'boolean' ? <Shares bins={bins} total={scored} /> : <Histogram bins={bins} />;
}
