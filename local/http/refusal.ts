import type { Request, Response } from 'express';
import { Code } from '../grpc/status.js';

const CODES = {
  400: Code.INVALID_ARGUMENT,
  403: Code.PERMISSION_DENIED,
  404: Code.NOT_FOUND,
  413: Code.RESOURCE_EXHAUSTED,
  415: Code.INVALID_ARGUMENT,
  500: Code.INTERNAL,
  503: Code.UNAVAILABLE,
};

/** A request that does not reach a function. */
export class Refusal extends Error {
  constructor(
    readonly status: keyof typeof CODES,
    message: string,
  ) {
    super(message);
  }
}

/** Answers with a google.rpc.Status in the request's own encoding, which is what OTLP exporters expect. */
export async function refuse(
  request: Request,
  response: Response,
  { status, message }: Refusal,
): Promise<void> {
  const code = CODES[status];
  response.status(status);
  if (status === 503) response.set('Retry-After', '1');
  if (!request.get('content-type')?.toLowerCase().startsWith('application/x-protobuf')) {
    response.json({ code, message });
    return;
  }
  const { Writer } = (await import('protobufjs/minimal.js')).default;
  // Field 1 is a varint and field 2 has a length.
  const body = Writer.create().uint32(0x08).int32(code).uint32(0x12).string(message).finish();
  response.type('application/x-protobuf').send(body);
}
