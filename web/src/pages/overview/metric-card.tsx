import { Link } from '@tanstack/react-router';
import type { ReactNode } from 'react';
import type { MetricDescription } from '../../../../functions/src/core/metrics/description.js';
import type { Aggregate } from '../../../../functions/src/core/scores/aggregate.js';
import { FEEDBACK_CAVEAT, FEEDBACK_PREFIX } from '../../../../functions/src/core/scores/feedback.js';
import type { FlowSeries } from '../../api/answers.js';
import { CategoryShares } from '../../charts/distribution.js';
import { TimeChart } from '../../charts/time-chart.js';
import { type ChartPoint, describePeriod, type Marker, type Timeline } from '../../charts/timeline.js';
import { toIso } from '../../lib/format.js';
import {
  describeCounts,
  describeInterval,
  describeUnscored,
  Mean,
  PassRate,
} from '../../scores/aggregate.js';
import { meanFormat } from '../../scores/values.js';
import { Corrected } from './corrected.js';
import { evidenceOf, tracesOfPeriod } from './links.js';

export interface FlowChart {
  flow: string;
  series: FlowSeries;
  timeline: Timeline;
  markers: Marker[];
}

type Scored = Aggregate & { start: number };

function versionsOf({ version, versions }: Aggregate): string[] {
  return versions?.map((each) => each.version) ?? [version ?? ''];
}

function versionMarkers(periods: Scored[]): Marker[] {
  return periods.flatMap((period, index) => {
    const before = periods[index - 1];
    const changed = before && versionsOf(period).some((version) => !versionsOf(before).includes(version));
    return changed ? { start: period.start, label: 'metric changed' } : [];
  });
}

export function MetricCard({
  total,
  metric,
  flow,
  series,
  timeline,
  markers,
}: FlowChart & { total: Aggregate; metric?: MetricDescription }): ReactNode {
  const format = meanFormat(total.kind);
  const periods = series.points.flatMap(({ start, metrics, feedback }) =>
    (total.source ? feedback : metrics)
      .filter((each) => each.metric === total.metric)
      .map((each) => ({ ...each, start })),
  );
  const latest = periods.at(-1);
  const points = periods.map((each): ChartPoint => ({
    start: each.start,
    value: each.mean,
    interval: each.interval,
    coverage: each.source ? undefined : each.coverage,
    lines: [
      each.mean === null ? 'No scores' : `${format(each.mean)} (${describeInterval(each)})`,
      describeCounts(each),
      describeUnscored(each),
      each.versions ? 'Mixes versions of the metric' : '',
    ],
    traces: { ...tracesOfPeriod(flow, each.start, timeline.period), ...evidenceOf(each) },
  }));
  return (
    <article className="card padded stack tight">
      <div className="row apart">
        <h3>
          <Link
            to={total.source ? '/traces' : '/metrics'}
            search={total.source ? { flow, ...evidenceOf(total) } : { metric: metric?.name ?? total.metric }}
            className="opener"
            title={metric?.description}
          >
            {total.metric}
          </Link>
        </h3>
        {metric && total.mean !== null && <span className="muted small">{metric.direction} is better</span>}
        {total.source && <span className="muted small">{FEEDBACK_CAVEAT}</span>}
      </div>
      <div className="headlines">
        <div>
          <p className="label">Whole range</p>
          <Mean aggregate={total} big />
          <PassRate aggregate={total} />
        </div>
        {/* A mean over the whole range hides a recent fall. */}
        {latest && periods.length > 1 && (
          <div>
            <p className="label">{describePeriod(latest.start, timeline.period)}</p>
            <Mean aggregate={latest} big />
            <PassRate aggregate={latest} />
          </div>
        )}
      </div>
      {!total.source && (
        <Corrected
          metric={total.metric}
          isBoolean={total.kind === 'boolean'}
          flow={flow}
          from={toIso(timeline.from)}
        />
      )}
      {total.categories ? (
        <CategoryShares figures={total} />
      ) : (
        <TimeChart
          label={total.metric}
          timeline={timeline}
          points={points}
          format={format}
          range={total.kind === 'boolean' ? [0, 1] : metric?.range}
          markers={[...markers, ...versionMarkers(periods)]}
        />
      )}
      {(total.mean !== null || total.passRate) && (
        <p className="small">
          <Link
            to="/diagnosis"
            search={{
              metric: (total.source ? FEEDBACK_PREFIX : '') + total.metric,
              flow,
              from: toIso(timeline.from),
            }}
          >
            Did it change, and why?
          </Link>
        </p>
      )}
    </article>
  );
}
