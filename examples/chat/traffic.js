// Plays two users of app.js. Run it with: tracegrade start -- node traffic.js
import { enableTracegrade } from 'tracegrade/genkit';
import { chat } from './app.js';

enableTracegrade({ url: process.env.TRACEGRADE_URL, key: process.env.TRACEGRADE_KEY });

const CHATS = {
  'chat-1': ['How long do dogs live?', 'And what about parrots?'],
  'chat-2': ['I am thinking of getting a cat.', 'How old do they get?', 'So, how old do they get?'],
};

for (const [sessionId, messages] of Object.entries(CHATS))
  for (const message of messages) console.log(`${message} → ${await chat({ sessionId, message })}`);
