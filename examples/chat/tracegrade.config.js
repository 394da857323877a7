export default {
  metrics: [
    { name: 'answered', pass: { equals: true }, score: ({ output }) => !/do not know/i.test(output) },
  ],
  monitors: [
    { flow: 'chat', metrics: ['answered'] },
    // Real users pause for longer. Without `idle`, it is ten minutes.
    { flow: 'chat', per: 'session', idle: '2s', metrics: ['repeated_question', 'turn_count'] },
  ],
};
