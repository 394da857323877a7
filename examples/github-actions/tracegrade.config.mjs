export default {
  metrics: [{ name: 'right_team', score: ({ output, reference }) => output === reference }],
};
