import { plural } from '../../functions/src/core/support/text.js';
import type { Client, ResponseOf } from '../../sdk/client.js';
import { formatTime } from '../output/format.js';
import { print } from '../output/print.js';
import { printSessionScores, showSession } from '../sessions/print.js';
import { printCaseHeading, printMonitors } from '../output/monitors.js';

const STATUS = {
  complete: 'It is complete.',
  waiting: 'Some of its spans have not arrived or not ended yet.',
  incomplete: 'Some of its spans never arrived.',
};

export async function explainTrace(
  client: Client,
  { traceId, start, spanCount, status, cases, session }: ResponseOf<'GET /api/v1/traces/:traceId'>,
): Promise<void> {
  if (session) return showSession(client, session.sessionId, session);
  print(
    `Trace ${traceId} started ${formatTime(start)} and has ${plural(spanCount, 'span')}. ${STATUS[status]}`,
  );
  if (cases.length === 0) {
    print(
      status === 'waiting'
        ? 'It has no case yet, so no monitor applies. A case is cut when the span of its flow has ended.'
        : 'It holds no flow and no LLM work, so it has no case and no monitor applies.',
    );
  }
  for (const traceCase of cases) {
    printCaseHeading(traceCase);
    printMonitors(traceCase);
  }
  const turn = cases.find(({ monitors }) => monitors.some(({ per, relevant }) => per && relevant));
  if (turn?.sessionId === undefined) return;
  const params = { sessionId: turn.sessionId };
  printSessionScores(await client.request('GET /api/v1/sessions/:sessionId', { params }));
}
