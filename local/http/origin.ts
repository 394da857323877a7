import type { IncomingHttpHeaders } from 'node:http';
import { Refusal } from './refusal.js';

const LOOPBACK = /^(?:localhost|127\.0\.0\.1|\[::1\])(?::(\d+))?$/i;

/**
 * Binding to loopback does not keep out web pages: they can post to it (a foreign Origin), or point their own
 * name at it and read the answers (a foreign Host). The Host's port is free, for forwarded ports.
 */
export function checkOrigin({ host = '', origin }: IncomingHttpHeaders): void {
  const own = LOOPBACK.exec(host);
  if (!own) throw new Refusal(403, `Host "${host}" is refused: use localhost or 127.0.0.1.`);
  if (origin === undefined) return;
  const page = origin.startsWith('http://') && LOOPBACK.exec(origin.slice('http://'.length));
  if (!page || page[1] !== own[1]) {
    throw new Refusal(403, `Origin "${origin}" is refused: only this server's own pages may call it.`);
  }
}
