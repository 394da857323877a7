import { isObject } from '../support/json.js';

export interface Confusion {
  labels: string[];
  counts: number[][];
}

/** Any metric may log anything as `confusionMatrix`. Only what has the built-in's shape is shown as one. */
export function isConfusion(value: unknown): value is Confusion {
  const isListOf = (list: unknown, type: string): boolean =>
    Array.isArray(list) && list.every((item) => typeof item === type);
  return (
    isObject(value) &&
    isListOf(value.labels, 'string') &&
    Array.isArray(value.counts) &&
    value.counts.every((row) => isListOf(row, 'number'))
  );
}
