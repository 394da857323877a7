import { defineConfig } from 'tracegrade';

// This deployment's extractors, metrics and monitors. These fit the app in examples/genkit: replace them with yours.
export default defineConfig({
  extractors: {
    qaFlow: { context: { outputOf: 'factModified' } },
  },
  metrics: [
    { name: 'mentions_dogs', score: ({ output }) => /dogs/i.test(output) },
    {
      name: 'quotes_context',
      description: 'The answer repeats one of the facts that it was given.',
      score: ({ output, context }) => context.some((fact) => output.includes(fact)),
    },
  ],
  monitors: [{ flow: 'qaFlow', metrics: ['mentions_dogs', 'quotes_context'] }],
});
