import type { Trace } from '../traces/span.js';

const ID_LENGTH = 32;
const NEWLINE = 10;

/** A block's text has one line for each trace of each request: the trace id, a space, and JSON. */
export function encodeLine(trace: Trace): Buffer {
  return Buffer.from(`${trace.traceId} ${JSON.stringify(trace)}\n`);
}

/** Finds each trace's lines without parsing any, since a reader often wants one trace of a hundred. */
export function splitLines(text: Buffer): Map<string, Buffer[]> {
  const lines = new Map<string, Buffer[]>();
  for (let start = 0; start < text.length;) {
    const end = text.indexOf(NEWLINE, start) + 1 || text.length;
    const traceId = text.toString('latin1', start, start + ID_LENGTH);
    lines.set(traceId, [...(lines.get(traceId) ?? []), text.subarray(start, end)]);
    start = end;
  }
  return lines;
}

export function decodeLine(line: Buffer): Trace {
  return JSON.parse(line.toString('utf8', ID_LENGTH + 1)) as Trace;
}
