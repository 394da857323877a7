import { once } from 'node:events';
import type { IncomingMessage, Server, ServerResponse } from 'node:http';
import type { Socket } from 'node:net';
import { setImmediate as nextTurn, setTimeout as sleep } from 'node:timers/promises';

/** A connection that stays silent for this long is not about to bring a span. */
const SILENT_CONNECTION_MS = 2000;

/**
 * In development Genkit posts each span by itself and awaits none, so a root can overtake a large child, or one that
 * needed a new connection. The returned function waits for every request that the app had begun when it was called.
 */
export function watchArrivals(server: Server): () => Promise<void> {
  const underway = new Set<Promise<unknown>>();
  const firstRequests = new WeakMap<Socket, (answered: Promise<unknown>) => void>();
  let connections = 0;

  function track(arrival: Promise<unknown>): void {
    const settled = arrival.catch(() => undefined).finally(() => underway.delete(settled));
    underway.add(settled);
  }

  server.on('connection', (socket: Socket) => {
    connections++;
    track(
      new Promise((resolve) => {
        firstRequests.set(socket, resolve);
        socket.once('close', resolve);
        void sleep(SILENT_CONNECTION_MS, undefined, { ref: false }).then(resolve);
      }),
    );
  });
  server.prependListener('request', (request: IncomingMessage, response: ServerResponse) => {
    const answered = once(response, 'close');
    firstRequests.get(request.socket)?.(answered);
    track(answered);
  });

  return async () => {
    // Node accepts one waiting connection in each turn of its event loop, and two waits span a whole turn.
    for (let seen = -1; seen !== connections;) {
      seen = connections;
      await nextTurn();
      await nextTurn();
    }
    await Promise.all(underway);
  };
}
