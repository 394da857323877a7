import { z } from 'zod';
import { byPosition, type Position } from '../case-index/entry.js';

/** A trace's place in a list. Where the worst come first it has a `badness`, which is -Infinity without a value. */
export interface Place extends Position {
  badness?: number;
}

export function byPlace(a: Place, b: Place): number {
  return a.badness === b.badness ? byPosition(a, b) : (b.badness ?? 0) - (a.badness ?? 0);
}

/** Names the last trace that a page looked at. */
export const cursorSchema = z
  .string()
  .regex(/^\d[\d.e+-]*_[0-9a-f]{32}(_-?(\d[\d.e+-]*|Infinity))?$/, 'expected the cursor of an earlier page');

export function formatCursor({ time, traceId, badness }: Place): string {
  return [time, traceId, badness ?? []].flat().join('_');
}

export function parseCursor(cursor: string | undefined): Place | undefined {
  if (cursor === undefined) return undefined;
  const [time, traceId = '', badness] = cursor.split('_');
  return { time: Number(time), traceId, badness: badness === undefined ? undefined : Number(badness) };
}
