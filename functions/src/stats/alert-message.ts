import type { AlertEvent } from './alert.js';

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

/** The body for a Slack incoming webhook. */
export function slackMessage(event: AlertEvent, uiUrl?: string): { text: string } {
  const traces = uiUrl
    ? traceLinks(event, uiUrl).map(
        (link, index) => `<${escapeSlack(link)}|${event.traceIds[index]?.slice(0, 8)}>`,
      )
    : event.traceIds;
  const worst = traces.length > 0 ? `\nWorst traces: ${traces.join(', ')}` : '';
  return { text: escapeSlack(describeAlert(event)) + worst };
}
