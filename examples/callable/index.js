// A flow deployed as a Firebase callable function. TRACEGRADE_URL goes in the project's .env file, and the key in
// Secret Manager: firebase functions:secrets:set TRACEGRADE_KEY
import { onCallGenkit } from 'firebase-functions/https';
import { genkit, z } from 'genkit';
import { currentTraceId, enableTracegrade, withTracegrade } from 'tracegrade/genkit';

enableTracegrade();

const ai = genkit({});

const shoutFlow = ai.defineFlow(
  { name: 'shoutFlow', inputSchema: z.string().min(1), streamSchema: z.string() },
  async (text, { sendChunk }) => {
    const answer = text.toUpperCase();
    for (const word of answer.split(' ')) sendChunk(word);
    // onCallGenkit does not tell the client the trace's id, which it needs to send feedback.
    return { answer, traceId: currentTraceId() };
  },
);

// The function's CPU stops once it has answered, so the trace is sent first.
export const shout = onCallGenkit({ secrets: ['TRACEGRADE_KEY'] }, withTracegrade(shoutFlow));
