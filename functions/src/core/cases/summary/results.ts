// How much a step returned.
import { asText, isObject } from '../../support/json.js';
import { isBlank } from '../../support/text.js';
import type { StepType } from '../../traces/conventions/convention.js';
import type { Node } from '../../traces/tree.js';
import { structureOrText } from '../../traces/values.js';
import { type ModelStep, recorded } from '../model-calls.js';
import type { StepSummary } from './summary.js';

type Returned = Pick<StepSummary, 'results' | 'size'>;

/** An empty list of these is good news. */
const NO_RESULTS = /error|warning/i;

/** Frameworks leave out the outputs of some of their own steps, but not those of the app's functions. */
const APP_STEPS: StepType[] = ['tool', 'retriever', 'step'];

/** Python's `None` is often recorded as text. */
function isNothing(value: unknown): boolean {
  return value === null || value === 'None' || value === 'null' || isBlank(value);
}

/** An object that wraps lists, such as `{ query, hits }`, has as many results as its longest one. */
function countResults(value: unknown): number | undefined {
  if (Array.isArray(value)) return value.length;
  if (!isObject(value)) return isNothing(value) ? 0 : undefined;
  const fields = Object.entries(value).filter(([name]) => !NO_RESULTS.test(name));
  let longest: number | undefined;
  for (const [, field] of fields) if (Array.isArray(field)) longest = Math.max(longest ?? 0, field.length);
  return longest ?? (fields.every(([, field]) => isNothing(field)) ? 0 : undefined);
}

export function returnedByModel(call: ModelStep): Returned {
  const reply = recorded(call, ({ reading }) => reading.reply?.());
  if (!reply || reply.toolCalls?.length) return {};
  const text = reply.text ?? '';
  return { size: text.length, results: isBlank(text) ? 0 : undefined };
}

export function returnedBy({ reading, children }: Node): Returned {
  const documents = reading.documents?.();
  if (documents)
    return {
      results: documents.length,
      size: documents.reduce<number>((size, each) => size + asText(each).length, 0),
    };
  // A vector says nothing, and a step around a model call repeats that call's reply. Both are costly to read.
  const wrapsModel = reading.type !== 'tool' && children.some((child) => child.reading.type === 'model');
  if (reading.type === 'embedder' || wrapsModel) return {};
  const output = (reading.answer ?? reading.output)?.();
  // Frameworks record no output for a step that returned none. Without an input either, content is not recorded at all.
  if (output === undefined)
    return APP_STEPS.includes(reading.type) && reading.input?.() !== undefined ? { results: 0 } : {};
  return { results: countResults(structureOrText(output)), size: asText(output).length };
}
