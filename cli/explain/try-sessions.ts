import type { Config } from '../../functions/src/config/config.js';
import { capName } from '../../functions/src/core/cases/record.js';
import { type CaseView, caseView, scoreNow } from '../../functions/src/core/monitors/preview.js';
import { cutSession, scoreSession } from '../../functions/src/core/sessions/session.js';
import type { Client, ResponseOf } from '../../sdk/client.js';

export interface TriedSession extends Pick<CaseView, 'monitors' | 'scores'> {
  sessionId: string;
  turns: number;
}

export async function* tracesOf(
  client: Client,
  sessionId: string,
): AsyncGenerator<ResponseOf<'GET /api/v1/cases/traces'>['traces']> {
  let cursor: string | undefined;
  do {
    const query = { sessionId, origin: 'production' as const, limit: 200, cursor };
    const page: ResponseOf<'GET /api/v1/cases/traces'> = await client.request('GET /api/v1/cases/traces', {
      query,
    });
    yield page.traces;
    cursor = page.nextCursor;
  } while (cursor !== undefined);
}

/** What the local config makes of the sessions that these cases are turns of, idle or not, and sampled or not. */
export async function trySessions(
  client: Client,
  cases: CaseView[],
  config: Config,
): Promise<TriedSession[]> {
  const monitors = config.monitors.map((monitor) => ({ ...monitor, sample: 1 }));
  const keys = cases.flatMap(({ sessionId, monitors: views }) =>
    monitors.flatMap(({ per, flow }, at) =>
      per === 'session' && views[at]?.relevant && sessionId !== undefined
        ? { scope: flow, sessionId: capName(sessionId) }
        : [],
    ),
  );
  const tried: TriedSession[] = [];
  for (const key of new Map(keys.map((each) => [JSON.stringify(each), each])).values()) {
    const settings = { extractors: config.extractors, monitors };
    const session = await cutSession(key, tracesOf(client, key.sessionId), settings);
    const scored = await scoreSession(session, scoreNow(config));
    if (!scored) continue;
    const { scores, monitors: views } = caseView(scored);
    tried.push({ sessionId: key.sessionId, turns: session.turns.length, monitors: views, scores });
  }
  return tried;
}
