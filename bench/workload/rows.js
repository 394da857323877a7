import { exchangeOf, isAboutDogs } from './text.js';

/** The deterministic metrics that both sides have, by names that both know. */
export const CODE_METRICS = ['genkitEval/regex', 'genkitEval/deep_equal', 'genkitEval/jsonata'];

/**
 * Rows for `eval:run`. Genkit gives all metrics one reference, so it is a field's name, which reads as a regex and
 * as JSONata. No two rows share one, so that no side can save work by caching.
 */
export function scoredRows(count) {
  return Array.from({ length: count }, (_, index) => {
    const { question, facts, answer } = exchangeOf(index);
    const reference = `answer${index}`;
    const output = { [isAboutDogs(index) ? reference : 'refusal']: answer };
    return { testCaseId: `row-${index}`, input: question, output, context: facts, reference };
  });
}

/** What `CODE_METRICS` must make of a row. */
export function codeScoresOf(index) {
  return [isAboutDogs(index), false, isAboutDogs(index)];
}

/** Rows for `eval:flow` on the example app, whose answers all match. */
export function flowRows(count) {
  return Array.from({ length: count }, (_, index) => ({
    testCaseId: `row-${index}`,
    input: `Why do dogs chase their tails ${index + 2} times a day?`,
    reference: 'bored',
  }));
}
