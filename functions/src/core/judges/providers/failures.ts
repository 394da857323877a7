import { messageOf } from '../../support/errors.js';
import { isObject } from '../../support/json.js';
import { cap } from '../../support/text.js';
import type { Hold } from '../billing/ledger.js';
import { type ModelConfig, secretName } from './config.js';

/** The judge cannot be asked now, though it may be later. */
export class HoldError extends Error {
  constructor(readonly hold: Hold) {
    super(hold.reason);
  }
}

/** The judge answered, and the answer is no verdict. */
export class BadReply extends Error {
  constructor(
    readonly problem: string,
    readonly reply: string,
  ) {
    super(`The judge's reply ${problem}.`);
  }
}

/** What the AI SDK's `APICallError` tells of a failed request. */
export interface HttpFailure {
  statusCode?: number;
  responseHeaders?: Record<string, string>;
  responseBody?: string;
  isRetryable?: boolean;
}

const QUOTA_WAIT_MS = 3_600_000;
/** OpenAI's words for one request that alone is over the limit for a minute. Its code is that of any rate limit. */
const TOO_LARGE = /Request too large/i;
const SPENT_QUOTA = /insufficient_quota|"quotaId"\s*:\s*"[^"]*PerDay/;

export function httpFailure(error: unknown): HttpFailure {
  return isObject(error) ? error : {};
}

/** llama.cpp's words for a chat and for an embedding, which it refuses with a 500, and OpenAI's code. */
const TOO_LONG = /exceed_context_size_error|is too large to process|context_length_exceeded/;

/** Asking again, or without a schema, would not make the case fit. */
export function isTooLong(error: unknown): boolean {
  return TOO_LONG.test(httpFailure(error).responseBody ?? '');
}

/** Servers and `fetch` both quote a key that they refuse. */
export function withoutKey(text: string, config: ModelConfig): string {
  const key = process.env[secretName(config) ?? '']?.trim() ?? '';
  // Local servers take placeholders such as "none", which are also ordinary words.
  return key.length < 8 ? text : text.replaceAll(key, '[key]');
}

/** Sorts a failed call by whether waiting can help. The original is dropped, since it holds the request. */
export function explainFailure(error: unknown, config: ModelConfig): Error {
  const response = httpFailure(error);
  const { statusCode: status, responseBody = '' } = response;
  const message = cap(withoutKey(messageOf(error), config), 400);

  if (isTooLong(error))
    return new Error(`The case is longer than the model can read, and nothing of it was cut: ${message}`);
  if (status === 429 && !TOO_LARGE.test(responseBody)) {
    // Gemini suggests a wait of seconds even when the quota is a daily one.
    const spent = SPENT_QUOTA.test(responseBody);
    const failure = `${spent ? 'has spent its quota' : 'is at its rate limit'} (429)`;
    const reason = `The judge's ${spent ? 'quota is spent' : 'rate limit was reached'} (429): ${message}`;
    return new HoldError({
      cause: 'rate-limit',
      reason,
      failure,
      waitMs: spent ? QUOTA_WAIT_MS : requestedWait(response),
    });
  }
  if (status === 401) {
    // The body is left out because OpenAI's holds part of the key.
    const name = secretName(config);
    const advice = name ? `Check ${name}.` : config.provider === 'vertex' ? '' : 'Name a key with apiKeyEnv.';
    return new Error(`The judge refused the credentials (401). ${advice}`.trim());
  }
  const timedOut = isObject(error) && error.name === 'TimeoutError';
  if (timedOut || (response.isRetryable && status !== 429) || (status ?? 0) >= 500) {
    const advice = timedOut
      ? ' If the model is slow, raise its `timeout` and lower `budget.concurrency`.'
      : '';
    const reason = `The judge is unavailable${status ? ` (${status})` : ''}: ${message}${advice && `.${advice}`}`;
    const failure = `is unavailable (${status ?? (timedOut ? 'no answer in time' : 'no connection')})`;
    return new HoldError({ cause: 'outage', reason, failure });
  }
  return new Error(`The call to the judge failed${status ? ` (${status})` : ''}: ${message}`);
}

/** OpenAI and Azure say in a header how long to wait, and Gemini in the body. */
function requestedWait({ responseHeaders, responseBody = '' }: HttpFailure): number | undefined {
  const wait = responseHeaders?.['retry-after'] ?? /"retryDelay"\s*:\s*"([\d.]+)s"/.exec(responseBody)?.[1];
  if (wait === undefined) return undefined;
  const waitMs = /^[\d.]+$/.test(wait) ? Number(wait) * 1000 : Date.parse(wait) - Date.now();
  return waitMs > 0 ? Math.min(waitMs, QUOTA_WAIT_MS) : undefined;
}
