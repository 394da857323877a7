import { randomUUID } from 'node:crypto';
import { WriteBatch } from '@google-cloud/firestore';
import { expect, it, onTestFinished, vi } from 'vitest';
import { parseConfig } from '../../functions/src/config/config.js';
import { storedLedger } from '../../functions/src/features/budget/ledger.js';
import { startServer } from '../support/server.js';

it("counts a judge's payment once, and caches its reply, through failed and half-answered commits", async () => {
  const server = await startServer();
  const db = server.firestore();
  onTestFinished(() => db.terminate().then(() => server.stop()));

  const { commit } = WriteBatch.prototype;
  const timeout = Object.assign(new Error('No answer in time.'), { code: 4 });
  const halfAnswered = function () {
    return commit.call(this).then(() => Promise.reject(timeout));
  };
  const spy = vi.spyOn(WriteBatch.prototype, 'commit');
  onTestFinished(() => spy.mockRestore());
  spy.mockRejectedValueOnce(timeout).mockRejectedValueOnce(timeout);
  spy.mockImplementationOnce(halfAnswered).mockImplementationOnce(halfAnswered);

  const ledger = storedLedger({ config: parseConfig({}), db }, 'runs');
  const reply = { key: 'a'.repeat(32), text: 'Scripted.', model: 'scripted' };
  await ledger.record(randomUUID(), [
    { inputTokens: 100, outputTokens: 20, reply: { ...reply, traceIds: [] } },
  ]);

  expect((await ledger.check([reply.key])).cached).toEqual([reply]);
  const { days } = await server.client.request('GET /api/v1/judging/spend', { query: { days: 2 } });
  expect(days.map(({ runs }) => runs).filter(({ calls }) => calls > 0)).toEqual([
    { calls: 1, inputTokens: 100, outputTokens: 20, cost: null, unpriced: 1 },
  ]);
});
