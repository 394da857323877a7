import { cpSync, readFileSync, symlinkSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, onTestFinished, test } from 'vitest';
import { ROOT, tempFolder } from '../support/cli.js';
import { startServer } from '../support/server.js';
import { blocksOf } from './pages.js';

const PAGE = 'docs/regressions.md';

test('the worked example leads from failing traces to a gate that the fix passes', async () => {
  const folder = tempFolder({ 'package.json': '{ "type": "module" }' });
  for (const example of ['genkit/stand-in-model.js', 'regressions'])
    cpSync(join(ROOT, 'examples', example), join(folder, example), { recursive: true });
  symlinkSync(join(ROOT, 'node_modules'), join(folder, 'node_modules'), 'junction');
  const server = await startServer({ cwd: join(folder, 'regressions') });
  onTestFinished(() => server.stop());
  const commands = blocksOf(PAGE, 'sh').flatMap((block) => block.trim().split('\n'));
  async function next(code = 0) {
    const result = await server.cli(...commands.shift().replace(/ #.*/, '').split(' ').slice(2));
    expect(result.code, result.stderr).toBe(code);
    return result.stdout + result.stderr;
  }

  expect(await next()).toContain('6 inputs; 0 failed');
  await server.idle();
  expect((await next()).match(/\b[\da-f]{32}\b/g)).toHaveLength(4);
  expect(await next()).toMatch(/follow-ups@1: 3 rows[^]*4 cases matched, of which 3 differ/);
  expect(await next(1)).toMatch(/answered +0 .*[^]*FAILED {2}answered min/);

  const [, old, fixed] = /^-(.*)\n\+(.*)/.exec(blocksOf(PAGE, 'diff')[0]);
  const app = join(server.cwd, 'app.js');
  writeFileSync(app, readFileSync(app, 'utf8').replace(old, fixed));
  expect(await next()).not.toContain('Warning');
  expect(await next()).toMatch(/answered +3 +0 +1 .* unclear/);
  const { rows } = await server.client.request('GET /api/v1/runs/:runId/rows', {
    params: { runId: 'after' },
  });
  expect(rows.map(({ input, history, output }) => [input, history[0].content, output]).sort()).toEqual([
    ['How long will it live?', 'I have a cat.', 'Cats live for 12 to 18 years.'],
    ['How long will it live?', 'I have a parrot.', 'Parrots can live for more than 50 years.'],
    ['How old can he get?', 'We got a dog.', 'Dogs live for 10 to 13 years.'],
  ]);

  await next();
  await next();
  expect(readFileSync(join(server.cwd, 'report.xml'), 'utf8')).toContain('failures="0"');
  // The failures of the replay on the old app are not production's, so they are not selected.
  expect(await next()).toMatch(/chat on traces, 3 rows[^]*4 cases matched/);
  expect(commands).toEqual([]);
});
