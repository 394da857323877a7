import type { Config } from '../../config/config.js';
import { retryOnConflict } from '../../platform/firestore/database.js';
import { logWarning } from '../../platform/log.js';
import type { Services } from '../../platform/services.js';
import type { AlertEvent } from './alert.js';
import { readAlerts } from './store.js';

const GIVE_UP_AFTER_MS = 86_400_000;
const MAX_SENDING_MS = 20_000;

export function isUndelivered({ delivery }: AlertEvent): boolean {
  return delivery === 'new' || delivery === 'retrying';
}

/** Logs and posts events, for a sweep that holds the lease. After a failure the lease stays, as the delay. */
export async function deliverAlerts(
  { config, db, pace }: Services,
  events: AlertEvent[],
  now: number,
): Promise<void> {
  const { alerts = {} } = config;
  const hasWebhook = (alerts.webhookUrl ?? alerts.webhookSecret) !== undefined;
  // Sending has to end before the lease does.
  const signal = AbortSignal.timeout(Math.min(MAX_SENDING_MS, pace.overdueMs * 0.8));
  const outcomes: AlertEvent[] = [];
  let deliveryError: string | undefined;
  for (const event of events) {
    if (event.delivery === 'new') logAlert(event, alerts.uiUrl);
    // One failure holds back the rest, so that a recovery never arrives before its alert.
    if (hasWebhook) deliveryError ??= await post(alerts, event, signal);
    const failure = now - event.at > GIVE_UP_AFTER_MS ? 'failed' : 'retrying';
    const delivery = deliveryError ? failure : hasWebhook ? 'sent' : 'logged';
    if (deliveryError && delivery !== event.delivery) {
      logWarning('The alert webhook failed.', { alertId: event.id, delivery, cause: deliveryError });
    }
    outcomes.push({ ...event, delivery, deliveryError });
  }
  await retryOnConflict(async () => {
    const { value: stored, save } = await readAlerts(db);
    const updated = stored.events.map(
      (event) => outcomes.find(({ id, at }) => id === event.id && at === event.at) ?? event,
    );
    await save({ ...stored, events: updated, leaseUntil: deliveryError ? stored.leaseUntil : 0 });
  });
}

function logAlert(event: AlertEvent, uiUrl?: string): void {
  const { id, status, condition, flow, metric, cause, traceIds } = event;
  const links = uiUrl ? traceLinks(event, uiUrl) : undefined;
  logWarning(describeAlert(event), {
    alert: status,
    alertId: id,
    condition,
    flow,
    metric,
    cause,
    traceIds,
    links,
  });
}

/** Says why it failed, in words that never hold the URL: whoever knows that can post to the channel. */
async function post(
  { webhookUrl, webhookSecret = '', uiUrl }: NonNullable<Config['alerts']>,
  event: AlertEvent,
  signal: AbortSignal,
): Promise<string | undefined> {
  const url = webhookUrl ?? process.env[webhookSecret] ?? '';
  if (!URL.canParse(url)) return `${webhookSecret} is not set to a URL.`;
  try {
    const response = await fetch(url, {
      method: 'POST',
      headers: { 'Content-Type': 'application/json' },
      body: JSON.stringify(slackMessage(event, uiUrl)),
      redirect: 'manual',
      signal,
    });
    await response.body?.cancel();
    return response.ok ? undefined : `The webhook answered ${response.status}.`;
  } catch {
    return signal.aborted ? 'The webhook did not answer in time.' : 'The webhook could not be reached.';
  }
}

/** Slack reads these three as markup, with which a name could ping a channel or pose as a link. */
function escapeSlack(text: string): string {
  return text.replaceAll('&', '&amp;').replaceAll('<', '&lt;').replaceAll('>', '&gt;');
}

export function describeAlert({ status, flow, message }: AlertEvent): string {
  return `${status === 'firing' ? 'Alert' : 'Recovered'} on ${flow === '*' ? 'all flows' : flow}: ${message}`;
}

export function traceLinks({ traceIds }: AlertEvent, uiUrl: string): string[] {
  return traceIds.map((traceId) => `${uiUrl.replace(/\/$/, '')}/traces/${traceId}`);
}

function diagnosisLink({ flow, finding }: AlertEvent, uiUrl: string): string | undefined {
  const query = finding && new URLSearchParams({ metric: finding.metric, ...(flow !== '*' && { flow }) });
  return query && `${uiUrl.replace(/\/$/, '')}/diagnosis?${query.toString()}`;
}

/** The body for a Slack incoming webhook. */
export function slackMessage(event: AlertEvent, uiUrl?: string): { text: string } {
  const traces = uiUrl
    ? traceLinks(event, uiUrl).map(
        (link, index) => `<${escapeSlack(link)}|${event.traceIds[index]?.slice(0, 8)}>`,
      )
    : event.traceIds;
  const worst = traces.length > 0 ? `\nWorst traces: ${traces.join(', ')}` : '';
  const link = uiUrl && diagnosisLink(event, uiUrl);
  return {
    text: escapeSlack(describeAlert(event)) + worst + (link ? `\n<${escapeSlack(link)}|See why>` : ''),
  };
}
