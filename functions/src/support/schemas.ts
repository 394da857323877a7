import ms from 'ms';
import { z } from 'zod';

/** A function in the config. Its type is only declared: what it returns is checked when it is called. */
export function functionSchema<F>(): z.ZodCustom<F, F> {
  return z.custom<F>((value) => typeof value === 'function', 'expected a function');
}

const DURATION = 'expected a duration with a unit, such as "30s", "5m", "12h" or "30d"';

/** A duration as people write it, read as milliseconds. */
export const durationSchema = z
  .string(DURATION)
  .regex(/^\d+(\.\d+)? ?[a-z]+$/i, DURATION)
  .transform((text) => ms(text as ms.StringValue))
  .pipe(z.number(DURATION).positive(DURATION));

/** An ISO date or time, read as epoch milliseconds. A date alone means midnight UTC. */
export const timeSchema = z
  .union(
    [z.iso.datetime({ offset: true }), z.iso.datetime({ offset: true, precision: -1 }), z.iso.date()],
    'expected an ISO date, or a time with its zone, such as 2026-03-01T12:00:00Z',
  )
  .transform((text) => Date.parse(text));
