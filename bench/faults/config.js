/** What the recount expects of a score that has no value. */
export const ERRORED = '(errored)';

/** Dollars a million tokens. */
export const PRICE = { input: 1, output: 4 };

/** How a metric crashes on one case in 41. The two ways that cost a new worker are the rarest. */
export function crashOn({ input }) {
  const hash = [...input].reduce((sum, letter) => (sum * 31 + letter.charCodeAt(0)) % 1_000_003, 0);
  if (hash % 41 !== 0) return undefined;
  const draw = hash / 41;
  return draw % 100 === 37 ? 'kill' : draw % 500 === 38 ? 'loop' : ['spawn', 'timer', 'exit'][draw % 3];
}

const CRASHING_METRIC = `{
  name: 'crashes',
  async score({ input }) {
    const crash = await (${crashOn})({ input });
    if (crash === 'spawn') spawn('no-such-program');
    if (crash === 'timer') setTimeout(() => { throw new Error('Late.'); });
    if (crash === 'exit') process.exit(0);
    if (crash === 'kill') process.kill(process.pid, 'SIGKILL');
    while (crash === 'loop');
    return true;
  },
}`;

/** What a case holds decides each score, so that the audit can work it out again. */
export const CODE_METRICS = {
  mentions_dogs: ({ output }) => /^Dogs/.test(output),
  // Changes when the retriever's span comes late, so that scores are replaced as well as added.
  context_length: ({ context }) => context.join('').length,
  first_letter: ({ input }) => input[0],
  // The config has CRASHING_METRIC in its place.
  crashes: (found) => (crashOn(found) ? ERRORED : true),
};

/** It depends on which turns there are, on their order and on their late spans. */
export const SESSION_METRIC = 'session_digest';
export const digestOf = ({ turns }) =>
  turns.reduce((sum, { context = [] }, at) => sum + (at + 1) * (1 + context.join('').length), 0);

/** The judge tells monitors from runs by these. */
export const RUBRICS = {
  scripted_monitor: 'The first passage of this trace is about dogs.',
  scripted_run: 'The first passage of this row is about dogs.',
};

/** What the scripted judge answers. Like `context_length`, it changes with a late span. */
export function verdictOn({ context }) {
  return context[0]?.startsWith('Dogs') ?? false;
}

/** About one case in `every`. */
export const isJudged = ({ input }, every) =>
  [...input].reduce((sum, letter) => sum + letter.charCodeAt(0), 0) % every === 0;

export function configText(judge, judgedEvery) {
  const code = Object.entries(CODE_METRICS).map(([name, score]) =>
    name === 'crashes' ? CRASHING_METRIC : `{ name: '${name}', score: ${score} }`,
  );
  const judged = Object.entries(RUBRICS).map(([name, rubric]) =>
    JSON.stringify({ name, rubric, scale: 'boolean', inputs: ['output', 'context'] }),
  );
  return `import { spawn } from 'node:child_process';
  export default {
    judge: ${JSON.stringify(judge)},
    budget: { monitorTokensPerDay: 1e9 },
    // So short that some traces settle without their root, and are cut again when it comes.
    settleAfter: '2s',
    prices: { 'example/stand-in': ${JSON.stringify(PRICE)} },
    metrics: [${[...code, ...judged, `{ name: '${SESSION_METRIC}', score: ${digestOf} }`].join(', ')}],
    monitors: [
      { flow: 'qaFlow', metrics: ${JSON.stringify(Object.keys(CODE_METRICS))} },
      // So short that most sessions are scored before their last turn has come.
      { flow: 'qaFlow', per: 'session', idle: '1s', metrics: ['${SESSION_METRIC}'] },
      { flow: 'qaFlow', metrics: ['scripted_monitor'], when: (found) => (${isJudged})(found, ${judgedEvery}) },
    ],
  };`;
}
