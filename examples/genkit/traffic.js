// Plays the users of app.js. Run it with: tracegrade start -- node traffic.js
// It then stays up, as any Genkit app does in development, so its flows can be run and evaluated.
import { enableTracegrade } from 'tracegrade/genkit';
import { qaFlow } from './app.js';

enableTracegrade({ url: process.env.TRACEGRADE_URL, key: process.env.TRACEGRADE_KEY, release: 'example-1' });

const QUESTIONS = [
  'Where do dogs come from?',
  'Why do dogs chase their tails?',
  'How well do dogs smell?',
  'How old is a 4-year-old dog in human years?',
  'How long do cats sleep?',
  'What is the capital of France?',
];

for (const question of QUESTIONS) console.log(`${question} → ${await qaFlow(question)}`);
