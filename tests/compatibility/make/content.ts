// What a fixture holds, stored through the API and the CLI as a user would.
import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect } from 'vitest';
import { NOISE } from './traces.js';

const ROWS = [
  {
    testCaseId: 'tails',
    input: 'Why tails?',
    output: 'Dogs get bored.',
    context: ['A fact.'],
    topic: { 'a.b': [[1]] },
  },
  { testCaseId: 'purr', input: 'Why purr?', output: 'Cats are content.', context: [], reference: null },
  { testCaseId: 'silent', input: 'Why silence?', output: '', context: [] },
];

export async function storeKeys(server) {
  const create = async (role, name) =>
    JSON.parse((await server.cli('keys', 'create', '--role', role, '--name', name, '--json')).stdout).key;
  const keys = { admin: await create('admin', 'fixture'), read: await create('read', 'reader') };
  const { id, key } = await server.client.request('POST /api/v1/keys', { body: { role: 'write' } });
  await server.client.request('DELETE /api/v1/keys/:id', { params: { id } });
  return { ...keys, revoked: key };
}

export async function storeTraces(server, api, traces) {
  for (const { sent, logs } of Object.values(traces)) {
    for (const body of sent) await server.send(body);
    if (logs) await api('POST /v1/logs', logs);
  }
  await server.idle();
  const { plain, judged, erased, onlyFeedback } = traces;
  await expect.poll(async () => (await server.trace(judged.id)).cases[0].scores[0].state).toBe('scored');
  const review = { metric: 'mentions_dogs', value: true, comment: 'Made up for the fixture.' };
  await api(`POST /api/v1/traces/${plain.id}/reviews`, review);
  await api('POST /api/v1/feedback', { traceId: plain.id, value: true, userId: 'user-1' });
  await api('POST /api/v1/feedback', { traceId: onlyFeedback.id, value: false });
  await api('POST /api/v1/erasures', { traceIds: [erased.id] });
}

export async function storeDatasets(api, traces) {
  await api('POST /api/v1/datasets', { id: 'pets', description: 'Made up.', rows: ROWS.slice(0, 2) });
  await api('PATCH /api/v1/datasets/pets', { rows: [{ ...ROWS[1], output: 'Cats tease dogs.' }, ROWS[2]] });
  await api('POST /api/v1/datasets/pets/cases', { traceId: traces.plain.id, reference: 'Boredom.' });
  await api('POST /api/v1/datasets', { id: 'large', rows: [{ input: NOISE, output: 'Noise.' }] });
  return { upload: await api('POST /api/v1/dataset-uploads', { rows: ROWS }) };
}

export async function storeRuns(server, api) {
  const metrics = ['mentions_dogs', 'scripted'];
  await api('POST /api/v1/runs', { name: 'on-server', dataset: 'pets', datasetVersion: 2, metrics });
  await expect.poll(async () => (await api('GET /api/v1/runs/on-server')).state).toBe('done');
  writeFileSync(join(server.cwd, 'rows.json'), JSON.stringify(ROWS));
  const { code, stderr } = await server.cli(
    'eval:run',
    'rows.json',
    '--name',
    'in-cli',
    '--evaluators',
    'mentions_dogs',
  );
  expect(code, stderr).toBe(0);
}

export async function storeStanding(server, api, traces) {
  expect((await api('POST /api/v1/backfill', { monitor: 'backfilled' })).scores).toBeGreaterThan(0);
  await expect.poll(async () => (await api('GET /api/v1/alerts')).events[0]?.delivery).toBe('logged');
  await api('POST /api/v1/monitors/pause');
  await server.send(traces.pending.last);
  await expect
    .poll(async () => (await server.trace(traces.pending.id)).cases[0].scores[0].details?.cause)
    .toBe('paused');
}

/** Leaves a block that is on no record, a run's task under a lease, and the events of both. */
export async function storeUnfinished(api, traces) {
  await api('POST /v1/traces', traces.stalled.last);
  await api('POST /api/v1/runs', { name: 'interrupted', dataset: 'large', metrics: ['stalls'] });
  await expect.poll(async () => (await api('GET /api/v1/runs/interrupted')).state).toBe('running');
}
