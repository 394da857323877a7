import type { ReactNode } from 'react';

/** The server puts the names in its sentences between backticks. */
export function Sentence({ text }: { text: string }): ReactNode {
  return text.split(/`([^`]*)`/).map((part, at) => (at % 2 ? <code key={at}>{part}</code> : part));
}
