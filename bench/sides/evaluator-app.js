// The app in which Genkit's CLI runs its evaluators.
import { createRequire } from 'node:module';

// The judged evaluators fail when the plugin is imported as an ES module.
const require = createRequire(import.meta.url);
const { GenkitMetric, genkitEval } = require('@genkit-ai/evaluator');
const { genkit } = require('genkit');
const { disableGenkitOTelInitialization } = require('genkit/tracing');

const { JUDGE_URL, TRACING } = process.env;
if (TRACING === 'off') disableGenkitOTelInitialization();

const { REGEX, DEEP_EQUAL, JSONATA, MALICIOUSNESS } = GenkitMetric;
const ai = genkit({
  plugins: [genkitEval({ judge: 'judge', metrics: [REGEX, DEEP_EQUAL, JSONATA, MALICIOUSNESS] })],
});

ai.defineModel({ name: 'judge' }, async ({ messages }) => {
  const chat = messages.map(({ role, content }) => ({
    role,
    content: content.map(({ text }) => text).join(''),
  }));
  const response = await fetch(`${JUDGE_URL}/chat/completions`, {
    method: 'POST',
    headers: { 'content-type': 'application/json' },
    body: JSON.stringify({ model: 'scripted', messages: chat }),
  });
  const { choices } = await response.json();
  return {
    message: { role: 'model', content: [{ text: choices[0].message.content }] },
    finishReason: 'stop',
  };
});
