// A Genkit chat with a bug: it looks up facts by the last message alone, so it cannot answer a follow-up question.
import { Document, genkit, z } from 'genkit';
import { setCustomMetadataAttributes } from 'genkit/tracing';
import { defineStandInModel } from '../genkit/stand-in-model.js';

const LIFESPANS = {
  dog: 'Dogs live for 10 to 13 years.',
  cat: 'Cats live for 12 to 18 years.',
  parrot: 'Parrots can live for more than 50 years.',
};

const ai = genkit({});
const model = defineStandInModel(ai);
const chats = new Map();

export const chat = ai.defineFlow(
  { name: 'chat', inputSchema: z.object({ sessionId: z.string(), message: z.string() }) },
  async ({ sessionId, message }) => {
    // This line is all that makes the traces of one chat a session.
    setCustomMetadataAttributes({ sessionId });
    const facts = Object.entries(LIFESPANS).filter(([animal]) => message.includes(animal));
    const { text, messages } = await ai.generate({
      model,
      messages: chats.get(sessionId),
      prompt: message,
      docs: facts.map(([, fact]) => Document.fromText(fact)),
    });
    chats.set(sessionId, messages);
    return text;
  },
);
