import type { Request } from 'firebase-functions/https';
import { InputError } from '../support/errors.js';
import { MAX_BODY_BYTES } from '../traces/limits.js';

/** The platform has already inflated `rawBody`, and leaves it unset when there is no body. */
export function bodyOf(request: Request): Buffer {
  const body = (request.rawBody as Buffer | undefined) ?? Buffer.alloc(0);
  if (body.length > MAX_BODY_BYTES) {
    throw new InputError(
      `The body has ${body.length} bytes once inflated, and the limit is ${MAX_BODY_BYTES}.`,
      413,
    );
  }
  return body;
}
