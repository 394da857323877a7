// Genkit's own extractor file. Tracegrade reads it unchanged.
module.exports = {
  evaluators: [{ actionRef: '/flow/qaFlow', extractors: { context: { outputOf: 'factModified' } } }],
};
