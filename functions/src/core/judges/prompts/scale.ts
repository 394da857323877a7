import { z } from 'zod';
import type { ScoreValue } from '../../scores/score.js';
import { asText, isObject } from '../../support/json.js';

/** Two numbers are a range. Labels are categories, and labels with numbers give those numbers. */
export type Scale = 'boolean' | readonly [number, number] | readonly string[] | Record<string, number>;

const SCALE =
  "expected 'boolean', a range such as [1, 5], labels such as ['safe', 'unsafe'], or labels with numbers such as { good: 1, bad: 0 }";

export const scaleSchema = z.custom<Scale>((scale) => {
  if (scale === 'boolean') return true;
  if (Array.isArray(scale) && scale.length === 2 && scale.every(Number.isFinite)) return scale[0] < scale[1];
  const labels: unknown =
    isObject(scale) && Object.values(scale).every(Number.isFinite) ? Object.keys(scale) : scale;
  return z.array(z.string().min(1)).min(2).safeParse(labels).success;
}, SCALE);

const isRange = (scale: Scale): scale is readonly [number, number] =>
  Array.isArray(scale) && typeof scale[0] === 'number';

/** The lowest and highest value of a scale that gives numbers. */
export function rangeOf(scale: Scale): [number, number] | undefined {
  if (isRange(scale)) return [...scale];
  if (!isObject(scale)) return undefined;
  const values = Object.values(scale);
  return [Math.min(...values), Math.max(...values)];
}

export function categoriesOf(scale: Scale): string[] | undefined {
  return Array.isArray(scale) && !isRange(scale) ? scale.map(String) : undefined;
}

/** A judge's word without the case, quotes and full stop that it may have dressed it in. */
const plain = (text: string): string =>
  text.length > 500 ? text : text.toLowerCase().replace(/^[\s"'*]+|[\s"'*.!。]+$/g, '');

const BOOLEANS = new Map([
  ['true', true],
  ['yes', true],
  ['false', false],
  ['no', false],
]);

export const looseBoolean = z.preprocess(
  (value) => (typeof value === 'string' ? BOOLEANS.get(plain(value)) : value),
  z.boolean('expected true or false'),
);

/** Asked for, but a verdict without one still counts. Not `default`, which OpenAI's strict mode refuses. */
export const reasonSchema = z.preprocess((value) => value ?? '', z.string());

function verdictSchema(scale: Scale): z.ZodType<ScoreValue> {
  if (scale === 'boolean') return looseBoolean;
  if (isRange(scale)) {
    const [low, high] = scale;
    const outside = `out of range: expected ${low} to ${high}`;
    return z.preprocess(
      // Not Number() alone, which reads "" and null as 0.
      (value) => (typeof value === 'string' && /^\s*-?\d*\.?\d+\s*$/.test(value) ? Number(value) : value),
      z.number(`expected a number from ${low} to ${high}`).min(low, outside).max(high, outside),
    );
  }
  const labels = isObject(scale) ? Object.keys(scale) : scale;
  return z.preprocess((value) => {
    const word = asText(value);
    return labels.includes(word) ? word : labels.find((label) => plain(label) === plain(word));
  }, z.enum(labels));
}

/** The reason comes first so that the judge reasons before it decides. A bare verdict is taken too. */
export function ratingSchema(
  scale: Scale,
  more?: z.ZodRawShape,
): z.ZodType<{ reason: string; score: ScoreValue }> {
  return z.preprocess(
    (reply) => (isObject(reply) ? reply : { score: reply }),
    z.object({ reason: reasonSchema, ...more, score: verdictSchema(scale) }),
  );
}

export function valueOn(scale: Scale, verdict: ScoreValue): ScoreValue {
  return isObject(scale) ? (scale[String(verdict)] ?? verdict) : verdict;
}

export function ratingInstructions(rubric: string, scale: Scale): string {
  const verdict =
    scale === 'boolean'
      ? 'true or false'
      : isRange(scale)
        ? `a number from ${scale[0]} to ${scale[1]}`
        : `exactly one of ${JSON.stringify(isObject(scale) ? Object.keys(scale) : scale)}`;
  return `You grade the work of an application. Apply this rubric and nothing else; length and confidence earn no credit.

${rubric}

In "reason", give the evidence in one to three sentences. Then give "score": ${verdict}.`;
}
