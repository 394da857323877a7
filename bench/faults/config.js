/** What a case holds decides each score, so that the audit can work it out again. */
export const CODE_METRICS = {
  mentions_dogs: ({ output }) => /^Dogs/.test(output),
  // Changes when the retriever's span comes late, so that scores are replaced as well as added.
  context_length: ({ context }) => context.join('').length,
  first_letter: ({ input }) => input[0],
};

/** The judge tells monitors from runs by these. */
export const RUBRICS = {
  scripted_monitor: 'The first passage of this trace is about dogs.',
  scripted_run: 'The first passage of this row is about dogs.',
};

/** What the scripted judge answers. Like `context_length`, it changes with a late span. */
export function verdictOn({ context }) {
  return context[0]?.startsWith('Dogs') ?? false;
}

/** About one case in five. */
export const isJudged = ({ input }) => input.length % 5 === 0;

export function configText(judge) {
  const code = Object.entries(CODE_METRICS).map(([name, score]) => `{ name: '${name}', score: ${score} }`);
  const judged = Object.entries(RUBRICS).map(([name, rubric]) =>
    JSON.stringify({ name, rubric, scale: 'boolean', inputs: ['output', 'context'] }),
  );
  return `export default {
    judge: ${JSON.stringify(judge)},
    // So short that some traces settle without their root, and are cut again when it comes.
    settleAfter: '2s',
    metrics: [${[...code, ...judged].join(', ')}],
    monitors: [
      { flow: 'qaFlow', metrics: ${JSON.stringify(Object.keys(CODE_METRICS))} },
      { flow: 'qaFlow', metrics: ['scripted_monitor'], when: ${isJudged} },
    ],
  };`;
}
