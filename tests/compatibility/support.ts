import { fileURLToPath } from 'node:url';
import type { TestServer } from '../support/server.js';

export const FIXTURES = fileURLToPath(new URL('../fixtures/stored', import.meta.url));

/** The environment of a process for which it is now `time`. Expiry, leases, spend and alerts all go by the clock. */
export function clockAt(time: number, ...nodeOptions: string[]) {
  const preload = JSON.stringify(fileURLToPath(new URL('clock.cjs', import.meta.url)));
  return {
    CLOCK_OFFSET_MS: String(time - Date.now()),
    NODE_OPTIONS: [`--require ${preload}`, ...nodeOptions].join(' '),
  };
}

/** Plain HTTP, since the typed client of a later release is no part of what a fixture holds it to. */
export async function ask({ url }: TestServer, key: string, request: string, body?: unknown) {
  const [method, path] = request.split(' ');
  const response = await fetch(url + path, {
    method,
    headers: { 'content-type': 'application/json', authorization: `Bearer ${key}` },
    body: JSON.stringify(body),
  });
  return { status: response.status, answer: await response.json() };
}

/** Gives a function that makes a request, and returns its answer if it succeeded. */
export function apiOf(server: TestServer, key: string) {
  return async (request: string, body?: unknown) => {
    const { status, answer } = await ask(server, key, request, body);
    if (status !== 200) throw new Error(`${request} answered ${status}: ${JSON.stringify(answer)}`);
    return answer;
  };
}
