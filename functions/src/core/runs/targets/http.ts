// An HTTP endpoint as the target of a run. Without a `body`, it is a flow behind Genkit's `expressHandler` or Firebase's
// `onCallGenkit`, which share one protocol.
import { compilePath } from '../../cases/selector.js';
import { type ActionOutcome, withinLimit } from '../../genkit/reflection.js';
import { headersOf, readBody } from '../../support/endpoint.js';
import { messageOf } from '../../support/errors.js';
import { asText, isObject, own, parseJson } from '../../support/json.js';
import { cap } from '../../support/text.js';
import { MAX_BODY_BYTES } from '../../traces/limits.js';
import { DEFAULT_TIMEOUT_MS, type HttpTarget, type TaskDetails } from './config.js';
import { fillTemplate } from './template.js';

const MAX_DETAIL_LENGTH = 1000;

function jsonIn(text: string): unknown {
  try {
    return parseJson(text);
  } catch {
    return undefined;
  }
}

function failureOf(status: number, text: string): string {
  if (status >= 300 && status < 400) return `HTTP ${status}: redirects are not followed.`;
  const json = jsonIn(text);
  // onCallGenkit wraps the error and expressHandler does not.
  const message = own(own(json, 'error'), 'message') ?? own(json, 'message');
  return `HTTP ${status}: ${cap(typeof message === 'string' ? message : text, MAX_DETAIL_LENGTH)}`;
}

function answerOf({ body, output }: HttpTarget, contentType: string, text: string): ActionOutcome {
  if (contentType.includes('event-stream'))
    return {
      error:
        'The endpoint streamed its answer. Ask it for a whole one, such as with `stream: false` in the body.',
    };
  const json = jsonIn(text);
  const got = cap(text, MAX_DETAIL_LENGTH) || 'an empty answer';
  if (output !== undefined) {
    const result = json === undefined ? undefined : compilePath(output)(json);
    return result === undefined ? { error: `The path ${output} matches nothing in: ${got}` } : { result };
  }
  // A plain answer of `42` is a text.
  if (body !== undefined) return { result: contentType.includes('json') && json !== undefined ? json : text };
  // expressHandler answers `{}` for a flow that returns nothing.
  if (isObject(json) && ('result' in json || Object.keys(json).length === 0)) return { result: json.result };
  return {
    error: `Expected {"result": …} from the flow, but got: ${got}\nIf it is no Genkit flow, give the target a \`body\` and an \`output\`.`,
  };
}

function requestOf({ url, method = 'POST' }: HttpTarget, body: unknown): [URL, RequestInit] {
  const address = new URL(url);
  if (method !== 'GET') return [address, { method, body: JSON.stringify(body) }];
  for (const [name, value] of Object.entries(body as object)) address.searchParams.set(name, asText(value));
  return [address, { method }];
}

/**
 * Calls the endpoint once: it may have side effects, so a failure is the row's `error` and is not retried.
 * Rejects only when a secret is missing, which would fail every row.
 */
export async function callTarget(
  target: HttpTarget,
  input: unknown,
  {
    history = [],
    data,
    traceparent,
    sessionId,
    signal,
  }: Partial<TaskDetails> & { signal?: AbortSignal } = {},
): Promise<ActionOutcome> {
  const headers = headersOf(target);
  if (traceparent) headers.set('traceparent', traceparent);
  let body: unknown;
  try {
    // onCallGenkit refuses a body with no `data`.
    body =
      target.body === undefined
        ? { data: input ?? null }
        : fillTemplate(target.body, { input, history, sessionId, data });
  } catch (error) {
    return { error: messageOf(error) };
  }
  const [url, request] = requestOf(target, body);
  return withinLimit({ timeoutMs: target.timeout ?? DEFAULT_TIMEOUT_MS, signal }, async (signal) => {
    try {
      // A redirect would take the secrets to a URL that the config does not name.
      const response = await fetch(url, { ...request, headers, signal, redirect: 'manual' });
      const traceId = /^[\da-f]{32}$/.exec(response.headers.get('x-genkit-trace-id') ?? '')?.[0];
      const text = await readBody(response, MAX_BODY_BYTES);
      const outcome = response.ok
        ? answerOf(target, response.headers.get('content-type') ?? '', text)
        : { error: failureOf(response.status, text) };
      return { ...outcome, ...(traceId && { traceId }) };
    } catch (error) {
      if (signal.aborted) return { error: messageOf(signal.reason) };
      return { error: `The call failed: ${messageOf((error as Error).cause ?? error)}` };
    }
  });
}
