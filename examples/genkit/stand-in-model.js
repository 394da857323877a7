// Not a language model: a few fixed rules, so that the example runs with no key and no network.

const wordsOf = (text) => text.toLowerCase().match(/[a-z]{4,}/g) ?? [];
const textOf = ({ content }) => content.map((part) => part.text ?? '').join('');

export function sharedWords(a, b) {
  const words = new Set(wordsOf(a));
  return wordsOf(b).filter((word) => words.has(word)).length;
}

function reply({ messages, docs, tools }) {
  const last = messages.at(-1);
  const toolResponse = last.content.find((part) => part.toolResponse)?.toolResponse;
  if (toolResponse) return { text: toolResponse.output };

  const age = /(\d+)-year-old dog/.exec(textOf(last))?.[1];
  if (age && tools?.length) return { toolRequest: { name: tools[0].name, input: { age: Number(age) } } };

  return { text: docs?.length ? textOf(docs[0]) : 'I do not know.' };
}

export function defineStandInModel(ai) {
  const supports = { context: true, multiturn: true, tools: true };
  return ai.defineModel({ name: 'example/stand-in', supports }, async (request) => {
    const part = reply(request);
    const prompt = [...request.messages, ...(request.docs ?? [])].map(textOf).join(' ');
    return {
      message: { role: 'model', content: [part] },
      finishReason: 'stop',
      // Words stand in for tokens.
      usage: { inputTokens: wordsOf(prompt).length, outputTokens: wordsOf(part.text ?? '').length },
    };
  });
}
