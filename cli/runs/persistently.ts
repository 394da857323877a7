import pRetry from 'p-retry';
import { ApiError } from '../../sdk/client.js';

/** A long run should outlast a blink of the network. Only for requests that change nothing when repeated. */
export function persistently<T>(request: () => Promise<T>): Promise<T> {
  return pRetry(request, {
    retries: 5,
    minTimeout: 200,
    shouldRetry: ({ error }) => error instanceof ApiError && (error.status === 0 || error.status >= 500),
  });
}
