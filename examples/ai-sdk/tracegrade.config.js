export default {
  // What the tool returned is the context that the answer should agree with.
  extractors: { support: { context: { outputOf: 'getOrder', path: '$.status' } } },
  metrics: [
    { name: 'looked_up_order', score: ({ toolCalls }) => toolCalls.some(({ name }) => name === 'getOrder') },
    {
      name: 'states_status',
      inputs: { output: { description: 'The answer' }, context: { description: "The order's status" } },
      score: ({ output, context }) => context.every((status) => output.includes(status)),
    },
  ],
  monitors: [{ flow: 'support', metrics: ['looked_up_order', 'states_status'] }],
};
