import type { ReactNode } from 'react';
import type { DailySpend, Spend } from '../../../../functions/src/core/judges/billing/budget.js';
import { describeCost, formatDollars } from '../../../../functions/src/core/scores/format.js';
import { plural } from '../../../../functions/src/core/support/text.js';
import { PERIOD_MS } from '../../../../functions/src/core/support/time.js';
import { client } from '../../api/client.js';
import { useAction, useApi } from '../../api/hooks.js';
import { TimeChart } from '../../charts/time-chart.js';
import type { ChartPoint } from '../../charts/timeline.js';
import { announce } from '../../components/announcement.js';
import { ForWriters } from '../../components/dialog.js';
import { Failure, Loaded } from '../../components/feedback.js';
import { Section } from '../../components/page.js';
import { formatCompact } from '../../lib/format.js';

function tokensOf({ inputTokens, outputTokens }: Spend): number {
  return inputTokens + outputTokens;
}

function costOf(days: DailySpend[]): string {
  const all = days.flatMap(({ monitors, runs }) => [monitors, runs]);
  const costs = all.flatMap(({ cost }) => cost ?? []);
  const cost = costs.length > 0 ? costs.reduce((a, b) => a + b) : null;
  return describeCost({ cost, unpriced: all.reduce((sum, { unpriced }) => sum + unpriced, 0) }, 'call');
}

function describeUse(spend: Spend, tokens: number, dollars?: number): string {
  const ofTokens = `${formatCompact(tokensOf(spend))} of ${formatCompact(tokens)}`;
  return dollars === undefined
    ? ofTokens
    : `${ofTokens} and ${formatDollars(spend.cost ?? 0)} of ${formatDollars(dollars)}`;
}

function pointOf({ day, monitors, runs }: DailySpend): ChartPoint {
  const value = tokensOf(monitors) + tokensOf(runs);
  const part = (name: string, spend: Spend): string =>
    `${name}: ${formatCompact(tokensOf(spend))} in ${plural(spend.calls, 'call')}${spend.calls > 0 ? `, ${describeCost(spend, 'call')}` : ''}`;
  return {
    start: Date.parse(day),
    value,
    lines: [plural(value, 'token'), part('Monitors', monitors), part('Runs', runs)],
  };
}

export function JudgeSpend({ days }: { days: number }): ReactNode {
  const query = useApi('GET /api/v1/judging/spend', { query: { days: days + 1 } });
  const pause = useAction(
    () => client.request('POST /api/v1/monitors/pause'),
    () => announce("Monitors' judging is paused."),
  );
  const spent = query.data?.days.some(({ monitors, runs }) => monitors.calls + runs.calls > 0);
  const action = spent && !query.data?.paused && (
    <ForWriters>
      <button className="link" disabled={pause.isPending} onClick={() => pause.mutate()}>
        Pause monitors' judging
      </button>
    </ForWriters>
  );
  return (
    <Section title="Judge spend, all flows" aside={action}>
      <Failure error={pause.error} />
      <Loaded query={query}>
        {({ days: [today, ...earlier], budget }) => {
          if (!today) return null;
          const points = [today, ...earlier].map(pointOf).reverse();
          const total = points.reduce((sum, { value }) => sum + (value ?? 0), 0);
          const to = Date.parse(today.day) + PERIOD_MS.day;
          return (
            <div className="card padded stack tight grow">
              <div>
                <p>
                  <span className="big">{formatCompact(total)}</span>{' '}
                  <span className="muted small">
                    tokens in {points.length} UTC days{spent && ` · ${costOf([today, ...earlier])}`}
                  </span>
                </p>
                <p className="muted small">
                  Today: monitors{' '}
                  {describeUse(today.monitors, budget.monitorTokensPerDay, budget.monitorDollarsPerDay)}, runs{' '}
                  {describeUse(today.runs, budget.runTokensPerDay, budget.runDollarsPerDay)}
                </p>
              </div>
              {!spent && <p className="reason">No judge was called on these days.</p>}
              {total > 0 && (
                <TimeChart
                  label="Judges' tokens"
                  bars
                  format={formatCompact}
                  points={points}
                  timeline={{ period: 'day', from: to - points.length * PERIOD_MS.day, to }}
                />
              )}
            </div>
          );
        }}
      </Loaded>
    </Section>
  );
}
