export const Code = {
  INVALID_ARGUMENT: 3,
  DEADLINE_EXCEEDED: 4,
  NOT_FOUND: 5,
  ALREADY_EXISTS: 6,
  PERMISSION_DENIED: 7,
  RESOURCE_EXHAUSTED: 8,
  FAILED_PRECONDITION: 9,
  UNIMPLEMENTED: 12,
  INTERNAL: 13,
  UNAVAILABLE: 14,
} as const;

export class StatusError extends Error {
  constructor(
    readonly code: (typeof Code)[keyof typeof Code],
    message: string,
  ) {
    super(message);
  }
}

export function invalid(message: string): StatusError {
  return new StatusError(Code.INVALID_ARGUMENT, message);
}

export function unimplemented(what: string): StatusError {
  return new StatusError(Code.UNIMPLEMENTED, `The local runtime does not implement ${what}.`);
}
