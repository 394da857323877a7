// Not a model: a script that speaks OpenAI's protocol on loopback, so that the example needs no key.
// It asks for the order that the question names, then repeats what the tool said. Its token counts are word counts.
import { once } from 'node:events';
import { createServer } from 'node:http';
import { json } from 'node:stream/consumers';

function replyTo(messages) {
  const last = messages.at(-1);
  if (last.role === 'tool') {
    const { orderId, status } = JSON.parse(last.content);
    return { content: status ? `Order ${orderId} is ${status}.` : 'I could not find that order.' };
  }
  const orderId = /[A-Z]-\d+/.exec(last.content)?.[0];
  if (!orderId) return { content: 'Which order do you mean?' };
  const call = { name: 'getOrder', arguments: JSON.stringify({ orderId }) };
  return { content: null, tool_calls: [{ id: `call-${orderId}`, type: 'function', function: call }] };
}

const words = (value) => JSON.stringify(value).split(' ').length;

export async function startScriptedModel() {
  const server = createServer(async (request, response) => {
    const { messages, model } = await json(request);
    const message = { role: 'assistant', ...replyTo(messages) };
    response.setHeader('content-type', 'application/json').end(
      JSON.stringify({
        model,
        choices: [{ index: 0, message, finish_reason: message.tool_calls ? 'tool_calls' : 'stop' }],
        usage: { prompt_tokens: words(messages), completion_tokens: words(message) },
      }),
    );
  });
  await once(server.listen(0, '127.0.0.1').unref(), 'listening');
  return `http://127.0.0.1:${server.address().port}/v1`;
}
