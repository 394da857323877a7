import { asText } from '../../support/json.js';
import type { Verdict } from '../metric.js';
import { MAX_ITEMS } from './checklist.js';

export const INPUT = { description: 'What the app was asked' };
export const OUTPUT = { description: 'What the app answered' };
export const CONTEXT = { description: 'The passages that the app retrieved' };
export const REFERENCE = { description: 'The right answer' };
export const TURNS = { description: 'The turns of a session, in order', type: 'list' } as const;

/** Whatever a case holds is shown to the judge, as text or as JSON. */
export type Material = Record<'input' | 'output' | 'context' | 'reference', unknown>;

/** Judged against nothing, every answer would be unfounded: that is a missing retriever, and no fault of the answer. */
export const NO_CONTEXT: Verdict = { skipped: 'The context is empty.' };

export function passagesOf(context: unknown): unknown[] {
  if (Array.isArray(context)) return context;
  return context === null || context === undefined || context === '' ? [] : [context];
}

/** Unicode's rules need no full stop, and know those of other scripts. */
export function sentencesOf(value: unknown): string[] {
  const segmenter = new Intl.Segmenter('und', { granularity: 'sentence' });
  const text = asText(value).trim();
  const sentences: string[] = [];
  for (const { segment } of segmenter.segment(text)) {
    const sentence = segment.trim();
    // A list's "1." is no sentence.
    if (/[\p{L}\p{N}]/u.test(sentence) && !/^\d+[.)]$/.test(sentence)) sentences.push(sentence);
    // One more than can be judged is enough to refuse the text, and each segment costs a copy of it.
    if (sentences.length > MAX_ITEMS) break;
  }
  return sentences.length === 0 && text ? [text] : sentences;
}
