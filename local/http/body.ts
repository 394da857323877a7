import type { IncomingMessage } from 'node:http';
import { promisify } from 'node:util';
import { brotliDecompress, gunzip, inflate } from 'node:zlib';
import { Refusal } from './refusal.js';

/** The encodings that the Functions Framework inflates. */
const INFLATERS = new Map<string, (body: Buffer, options: { maxOutputLength: number }) => Promise<Buffer>>([
  ['identity', (body) => Promise.resolve(body)],
  ['gzip', promisify(gunzip)],
  ['deflate', promisify(inflate)],
  ['br', promisify(brotliDecompress)],
]);

/** Reads and inflates a body. Express's own parsers would wait for the end of an oversized one before refusing it. */
export async function readBody(request: IncomingMessage, maxBytes: number): Promise<Buffer> {
  const encoding = request.headers['content-encoding']?.toLowerCase() || 'identity';
  const inflater = INFLATERS.get(encoding);
  if (!inflater)
    throw new Refusal(415, `Content-Encoding "${encoding}" is not supported. Use gzip, or none.`);
  if (Number(request.headers['content-length']) > maxBytes) throw tooLarge(maxBytes);

  const body = await new Promise<Buffer>((resolve, reject) => {
    const chunks: Buffer[] = [];
    let size = 0;
    request.on('data', (chunk: Buffer) => {
      size += chunk.length;
      if (size <= maxBytes) chunks.push(chunk);
      else if (size - chunk.length <= maxBytes) reject(tooLarge(maxBytes));
    });
    // Emptied, or the listeners would keep a second copy of the body until the request is answered.
    request.on('end', () => resolve(Buffer.concat(chunks.splice(0))));
    request.on('error', () => reject(new Refusal(400, 'The request was cut short.')));
  });
  try {
    return await inflater(body, { maxOutputLength: maxBytes });
  } catch (error) {
    const { code, message } = error as NodeJS.ErrnoException;
    if (code === 'ERR_BUFFER_TOO_LARGE') throw tooLarge(maxBytes);
    throw new Refusal(400, `The body is not valid ${encoding}: ${message}.`);
  }
}

function tooLarge(maxBytes: number): Refusal {
  return new Refusal(
    413,
    `The body is larger than the limit of ${maxBytes} bytes, as sent or once inflated.`,
  );
}
