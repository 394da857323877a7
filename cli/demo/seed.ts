import { existsSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { chunk } from '../../functions/src/support/batches.js';
import type { Client } from '../../sdk/client.js';
import { writeOutputFile } from '../files/write.js';
import { waitForBacklog } from '../server/connect.js';
import { ANSWER_METRICS } from './config.js';
import { answerOf, chanceOf, FAULTY, SCENARIO, SOUND } from './scenario.js';
import { type DemoTrace, makeTraffic } from './traffic.js';

const WEEK = 7 * 86_400_000;
const DATASET = 'demo-help-desk';
const RELEASES = [SOUND, FAULTY];

async function send(url: string, key: string | undefined, traces: DemoTrace[]): Promise<void> {
  const response = await fetch(`${url}/v1/traces`, {
    method: 'POST',
    headers: { 'Content-Type': 'application/json', ...(key && { Authorization: `Bearer ${key}` }) },
    body: JSON.stringify({ resourceSpans: traces.map(({ spans }) => spans) }),
  });
  if (!response.ok) throw new Error(`The demo's traffic was refused: ${await response.text()}`);
}

/** One dataset holds what two releases answered, and each run maps one release's columns. */
async function addRuns(client: Client): Promise<void> {
  if ((await client.request('GET /api/v1/datasets')).datasets.some(({ id }) => id === DATASET)) return;
  const rows = SCENARIO.topics.flatMap((topic) =>
    SCENARIO.openings.map((opening, index) => {
      const testCaseId = `${topic.id}-${index + 1}`;
      const answers = RELEASES.flatMap((release): [string, unknown][] => {
        const { output, context } = answerOf(topic, release, chanceOf(`${testCaseId}/${release.name}`));
        return [
          [`output ${release.name}`, output],
          [`context ${release.name}`, context],
        ];
      });
      return {
        testCaseId,
        input: opening + topic.question,
        reference: topic.reference,
        ...Object.fromEntries(answers),
      };
    }),
  );
  const description = 'Made-up questions, with what two releases of the demo answered.';
  await client.request('POST /api/v1/datasets', { body: { id: DATASET, description, rows } });
  for (const { name } of RELEASES) {
    const map = ['output', 'context'].map((field) => `${field}=\${data.${field} ${name}}`);
    await client.request('POST /api/v1/runs', {
      body: { name: `demo-${name}`, dataset: DATASET, metrics: [...ANSWER_METRICS, 'contains'], map },
    });
  }
}

/** Made-up reviews of the latest answers, so that there is an agreement to show. A few of them differ from the metric. */
async function addReviews(client: Client, traces: DemoTrace[]): Promise<void> {
  const reviewed = traces.filter(({ right }) => right !== undefined).slice(-60, -20);
  await Promise.all(
    reviewed.map(({ traceId, right }) => {
      const value = chanceOf(traceId)('review') < 0.08 ? !right : Boolean(right);
      const body = { metric: 'demo_numbers_supported', value, by: 'demo (made up)' };
      return client.request('POST /api/v1/traces/:traceId/reviews', { params: { traceId }, body });
    }),
  );
}

/** Sends made-up traffic through the real pipeline: a week of it at first, and later whatever has passed since. */
export async function seedDemo(client: Client, key: string | undefined, dataDir: string): Promise<void> {
  const bookmark = join(dataDir, 'traffic-until.txt');
  const now = Date.now();
  const sentUntil = existsSync(bookmark) ? Number(readFileSync(bookmark, 'utf8')) : undefined;
  const traces = makeTraffic(Math.max(sentUntil ?? 0, now - WEEK), now);
  for (const batch of chunk(traces, 200)) await send(client.url, key, batch);
  await waitForBacklog(client);
  if (sentUntil === undefined) await Promise.all([addRuns(client), addReviews(client, traces)]);
  await writeOutputFile(bookmark, String(now));
}
