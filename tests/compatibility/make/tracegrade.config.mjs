const { JUDGE_URL, STAGE } = process.env;

export default {
  judge: { provider: 'openai-compatible', baseUrl: `${JUDGE_URL}/v1`, model: 'scripted' },
  settleAfter: '1d',
  metrics: [
    { name: 'length', version: '1', score: ({ output }) => output.length },
    { name: 'passages', version: '1', score: ({ context }) => context.length },
    { name: 'first_word', version: '1', score: ({ output }) => output.split(' ')[0] },
    {
      name: 'mentions_dogs',
      version: '1',
      score({ output }) {
        if (output === '') throw new Error('There is nothing to read.');
        return /dogs/i.test(output);
      },
      aggregate: (rows, { logMetric }) => logMetric('with_dogs', rows.filter(({ value }) => value).length),
    },
    { name: 'scripted', rubric: 'The output answers the input.', scale: 'boolean' },
    // Holds up its work until the server is killed, so that the work is stored as owed.
    { name: 'stalls', version: '1', timeout: '1m', score: () => STAGE !== 'last' || new Promise(() => {}) },
  ],
  monitors: [
    { flow: 'qaFlow', metrics: ['passages', 'mentions_dogs'] },
    { flow: 'qaFlow', metrics: ['length'], alert: { min: 10_000, minScores: 2 } },
    { flow: 'judgedFlow', metrics: ['scripted'] },
    { flow: 'stalledFlow', metrics: ['stalls'] },
    ...(STAGE === 'first' ? [] : [{ name: 'backfilled', flow: 'qaFlow', metrics: ['first_word'] }]),
  ],
};
