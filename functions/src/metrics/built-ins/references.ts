import { asText } from '../../support/json.js';

export const OUTPUT = { description: 'What the app answered' };
export const TEXT_OUTPUT = {
  description: 'What the app answered; anything but text is read as JSON',
  type: 'string',
} as const;
export const REFERENCES = { description: 'The right answer, or a list of strings that are each right' };

export interface Compared {
  output: unknown;
  reference: unknown;
}

export function isListOfTexts(value: unknown): value is string[] {
  return Array.isArray(value) && value.length > 0 && value.every((item) => typeof item === 'string');
}

/** A list of strings means several references. */
export function referenceTexts(reference: unknown): string[] {
  return isListOfTexts(reference) ? reference : [asText(reference)];
}
