import { Link } from '@tanstack/react-router';
import type { ReactNode } from 'react';
import { plural } from '../../../../functions/src/core/support/text.js';
import type { ResponseOf } from '../../../../sdk/client.js';
import { useApi } from '../../api/hooks.js';
import { Badge, Loaded, Notice } from '../../components/feedback.js';
import { Section } from '../../components/page.js';
import { Sentence } from '../../content/sentence.js';
import { TraceLinks } from '../../content/trace-links.js';
import { formatTime } from '../../lib/format.js';
import { REFRESH_MS } from './range.js';

function nameOf({
  flow,
  metric,
  condition,
}: ResponseOf<'GET /api/v1/alerts'>['events' | 'alerts'][number]): string {
  return `${flow === '*' ? 'All flows' : flow} · ${metric ?? condition}`;
}

export function FiringAlerts(): ReactNode {
  const { data } = useApi('GET /api/v1/alerts', {}, { refetchInterval: REFRESH_MS });
  return data?.alerts
    .filter(({ status }) => status === 'firing')
    .map((alert) => ({ alert, event: data.events.find(({ id }) => id === alert.id) }))
    .map(({ alert, event }) => (
      <Notice key={alert.id} tone="bad">
        <strong>
          Alert: {nameOf(alert)}, since {formatTime(alert.since)}
        </strong>
        <p>
          <Sentence text={alert.message} />{' '}
          {event?.finding && (
            <Link
              to="/diagnosis"
              search={{ metric: event.finding.metric, flow: alert.flow === '*' ? undefined : alert.flow }}
              className="nowrap"
            >
              See why
            </Link>
          )}
        </p>
        <TraceLinks label="Worst traces" traceIds={event?.traceIds} />
      </Notice>
    ));
}

export function AlertHistory(): ReactNode {
  const query = useApi('GET /api/v1/alerts', {});
  const count = (status: string): number =>
    query.data?.alerts.filter((alert) => alert.status === status).length ?? 0;
  const states = `${count('firing')} firing · ${count('ok')} ok · ${count('waiting')} waiting for data`;
  return (
    <Section title="Alerts" aside={query.data?.alerts.length ? states : undefined}>
      <Loaded query={query}>
        {({ alerts, events }) => (
          <ul className="card divided grow alert-history" tabIndex={0} aria-label="What fired and recovered">
            {events.length === 0 && (
              <li className="muted">
                {alerts.length > 0 ? (
                  `None of the ${plural(alerts.length, 'alert')} has fired.`
                ) : (
                  <>
                    No monitor has an alert. Give one <code>{'alert: { min: 0.8 }'}</code> in the config.
                  </>
                )}
              </li>
            )}
            {events.map((event) => (
              <li key={`${event.id} ${event.at}`} className="stack tight">
                <div className="row">
                  <Badge tone={event.status === 'firing' ? 'bad' : 'good'}>
                    {event.status === 'firing' ? 'fired' : 'recovered'}
                  </Badge>
                  <strong className="grow">{nameOf(event)}</strong>
                  <span className="muted small">{formatTime(event.at)}</span>
                </div>
                <p className="reason">
                  <Sentence text={event.message} />
                </p>
                {event.deliveryError && (
                  <p className="warn toned small">Not delivered: {event.deliveryError}</p>
                )}
                <TraceLinks label="Worst traces" traceIds={event.traceIds} />
              </li>
            ))}
          </ul>
        )}
      </Loaded>
    </Section>
  );
}
