import assert from 'node:assert/strict';
import { withJudge } from '../sides/judge-server.js';
import { inFolder, projectPath } from '../support/folder.js';
import { inTurns } from '../support/measure.js';
import { startNode } from '../support/process.js';
import { duration } from '../support/report.js';

const JUDGE_LIBRARY = /^(ai|genkit|@ai-sdk\/.*|@genkit-ai\/.*)$/;

function coldStart({ config }) {
  return inFolder({}, async (cwd) => {
    const args = [projectPath('bench/sides/cold-start.js'), JSON.stringify(config)];
    const { output, ended, failure } = startNode(args, { cwd });
    const status = await ended;
    if (status !== 0) throw failure(status);
    return JSON.parse(output.stdout);
  });
}

export async function importTime() {
  const [{ seconds, packages }] = await inTurns([() => withJudge(coldStart)]);
  assert(packages.includes('firebase-functions'), 'The loaded packages could not be listed.');
  const libraries = packages.filter((name) => JUDGE_LIBRARY.test(name));
  return [
    { work: 'Importing the functions', ours: duration(seconds), target: 'under 1 s', met: seconds < 1 },
    {
      work: 'Judge libraries loaded for ingestion',
      ours: libraries.join(', ') || 'none',
      target: 'none',
      met: libraries.length === 0,
    },
  ];
}
