// The body of a request to a target. It is filled as a structure, so no value can break out of its place.
import { z } from 'zod';
import { asText, isObject } from '../../support/json.js';
import { cap, looseName } from '../../support/text.js';
import { readPath } from '../mapping.js';

const PLACE = /\$\{\s*([^{}]*?)\s*\}/g;
const WHOLE = new RegExp(`^${PLACE.source}$`);
const SOURCES = ['input', 'history', 'sessionId', 'data'] as const;

export type TemplateValues = Record<(typeof SOURCES)[number], unknown>;

function textsIn(template: unknown): string[] {
  if (typeof template === 'string') return [template];
  return typeof template === 'object' && template !== null ? Object.values(template).flatMap(textsIn) : [];
}

/** The paths that a template reads, such as `input.question`. */
export function pathsIn(template: unknown): string[] {
  return textsIn(template).flatMap((text) => [...text.matchAll(PLACE)].map(([, path = '']) => path));
}

export const templateSchema = z.json().superRefine((template, context) => {
  if (typeof template === 'string' && !WHOLE.test(template))
    return context.addIssue("expected an object such as { q: '${input.question}' }, not JSON in a text");
  const paths = pathsIn(template);
  if (paths.length === 0)
    context.addIssue(
      "expected a place such as '${input}', in plain quotes. Without one, every row would send the same",
    );
  for (const path of paths) {
    if (SOURCES.some((source) => `${path}.`.startsWith(`${source}.`))) continue;
    context.addIssue(
      `expected \${input}, \${input.field}, \${history}, \${sessionId} or \${data.column}, not \${${cap(path, 80)}}`,
    );
  }
});

/** A table has the fields of an input as columns of their own, under headers such as `Question`. */
function columnFor(path: string, columns: unknown): unknown {
  const name = looseName(path.replace(/^(input|data)\./, ''));
  return Object.entries(columns ?? {}).find(([header]) => looseName(header) === name)?.[1];
}

/** A place that is a whole text becomes its value, of whatever type. Throws if the row lacks a value. */
export function fillTemplate(template: unknown, values: TemplateValues): unknown {
  const read = (path: string): unknown => {
    const given = readPath(values, path);
    const value = given === undefined ? columnFor(path, values.data) : given;
    if (value === undefined)
      throw new Error(`The target's body needs \${${path}}, which this row does not have.`);
    return value;
  };
  function fill(part: unknown): unknown {
    if (Array.isArray(part)) return part.map(fill);
    if (isObject(part))
      return Object.fromEntries(Object.entries(part).map(([key, each]) => [key, fill(each)]));
    if (typeof part !== 'string') return part;
    const whole = WHOLE.exec(part)?.[1];
    return whole === undefined
      ? part.replace(PLACE, (_all, path: string) => asText(read(path)))
      : read(whole);
  }
  return fill(template);
}
