import { Link } from '@tanstack/react-router';
import type { ReactNode } from 'react';
import { FEEDBACK_PREFIX } from '../../../../functions/src/core/scores/feedback.js';
import { formatShare } from '../../../../functions/src/core/scores/format.js';
import { SESSIONS_CAVEAT } from '../../../../functions/src/core/cases/turns.js';
import { plural } from '../../../../functions/src/core/support/text.js';
import type { FlowSeries } from '../../api/answers.js';
import { useApi } from '../../api/hooks.js';
import { useMetricFinder } from '../../api/queries.js';
import type { Timeline } from '../../charts/timeline.js';
import { Empty, Failure, Notice } from '../../components/feedback.js';
import { Section } from '../../components/page.js';
import { toIso } from '../../lib/format.js';
import { MetricCard } from './metric-card.js';
import { REFRESH_MS } from './range.js';
import { Regressions, Releases, Rollback } from './releases.js';
import { Traffic } from './traffic.js';

export function Flow({
  flow,
  series,
  timeline,
}: {
  flow: string;
  series: FlowSeries;
  timeline: Timeline;
}): ReactNode {
  const { period } = timeline;
  const findMetric = useMetricFinder();
  const split = useApi(
    'GET /api/v1/series',
    { query: { flow, period, from: toIso(timeline.from), split: 'release' } },
    { refetchInterval: REFRESH_MS },
  );
  const releases = split.data?.series ?? [];
  // The first one may have begun before the range.
  const markers = releases
    .slice(1)
    .flatMap(({ release, points: [first] }) =>
      release && first ? { start: first.start, label: release } : [],
    );
  const chart = { flow, series, timeline, markers };
  const traces = { flow, origin: 'production', from: toIso(timeline.from), to: toIso(timeline.to) };
  const zone = period === 'day' ? 'UTC days' : `hours in ${Intl.DateTimeFormat().resolvedOptions().timeZone}`;
  return (
    <>
      <Failure error={split.error} retry={split.refetch} />
      {split.data?.warnings?.map((warning) => (
        <Notice key={warning}>{warning}</Notice>
      ))}
      <Regressions releases={releases} traces={traces} />
      <Rollback releases={releases} />
      <Section
        title="Quality"
        aside={`Means, 95% intervals and coverage, by ${zone}. Click a point for its traces.`}
      >
        {series.total.metrics.length === 0 && <NoScores flow={flow} series={series} />}
        <div className="grid metric-cards">
          {series.total.metrics.map((total) => (
            <MetricCard key={total.metric} total={total} metric={findMetric(total.metric)} {...chart} />
          ))}
          {series.total.feedback.map((total) => (
            <MetricCard key={FEEDBACK_PREFIX + total.metric} total={total} {...chart} />
          ))}
        </div>
        {series.total.inSessions > 0 && <p className="muted small">{SESSIONS_CAVEAT}</p>}
      </Section>
      <Section
        title="Traffic"
        aside={
          <>
            <Link to="/diagnosis" search={{ metric: 'errors', flow, from: traces.from }}>
              Diagnose errors, latency or cost
            </Link>
            <span aria-hidden>·</span>
            <Link to="/breakdown" search={{ flow, from: traces.from }}>
              Break it down by model, user or a dimension
            </Link>
          </>
        }
      >
        <Traffic {...chart} />
      </Section>
      {releases.some(({ release }) => release) && (
        <Section
          title="Releases"
          aside="Better or worse: its interval lies wholly apart from that of the release that it replaced."
        >
          <Releases
            traces={traces}
            releases={releases}
            metrics={series.total.metrics.map(({ metric }) => metric)}
          />
        </Section>
      )}
    </>
  );
}

function NoScores({
  flow,
  series: { monitors = [], total },
}: {
  flow: string;
  series: FlowSeries;
}): ReactNode {
  if (monitors.length > 0) {
    const watching = monitors
      .map(({ name, sample }) => `"${name}" samples ${formatShare(sample)}`)
      .join(', ');
    return (
      <Empty
        title={total.monitored > 0 ? 'No case has been sampled yet' : 'No monitor has covered a case yet'}
      >
        <p>
          This flow is monitored: {watching}.{' '}
          {total.monitored > 0
            ? `The sample holds none of the ${plural(total.monitored, 'case')} so far.`
            : 'Its cases are older than the monitor, or miss its conditions. Each trace says which.'}
        </p>
      </Empty>
    );
  }
  return (
    <Empty title="Nothing has scored this flow">
      <p>
        Add a monitor to the config. <code>tracegrade backfill</code> then applies it to the stored traces.
      </p>
      <pre className="block">{`monitors: [{ flow: ${JSON.stringify(flow)}, metrics: ["faithfulness"], sample: 0.1 }]`}</pre>
    </Empty>
  );
}
