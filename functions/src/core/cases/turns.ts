// A conversation as its metrics get it, whether it comes from production's traces or from a row of a run.
import type { Case, Turn } from './case.js';
import { asText, isObject } from '../support/json.js';
import { looseName } from '../support/text.js';

export const SESSIONS_CAVEAT =
  'Turns of one session tend to be alike. Intervals over time take them to be independent, and may be too narrow. Breakdowns and the verdicts on releases allow for it.';

/** One exchange. Its own `history` is left out, since the turns before it are that. */
export type SessionTurn = Omit<Case, 'history'> & { traceId?: string };

export interface SessionFields {
  turns: SessionTurn[];
  /** What the user and the assistant said in every turn, as text. */
  history: Turn[];
}

export function isHistoryKey(key: string): boolean {
  return /^(chat|conversation)?history$/.test(looseName(key));
}

export function isSessionKey(key: string): boolean {
  return /^(session|thread|conversation|chat)id$/.test(looseName(key));
}

/** What was said. A chat's flow often takes or gives an object, in which that stands beside the history and the id. */
export function textOf(value: unknown): string {
  if (!isObject(value)) return asText(value);
  const rest = Object.entries(value).filter(([key]) => !isHistoryKey(key) && !isSessionKey(key));
  return asText(rest.length === 1 ? rest[0]?.[1] : Object.fromEntries(rest));
}

export function historyOf(turns: SessionTurn[]): Turn[] {
  return turns.flatMap(({ input, output }): Turn[] => [
    ...(input === undefined ? [] : [{ role: 'user' as const, content: textOf(input) }]),
    ...(output === undefined ? [] : [{ role: 'assistant' as const, content: textOf(output) }]),
  ]);
}

/** The input with its copy of the earlier turns emptied. With those, a session would grow with the square of its turns. */
export function withoutHistory(input: unknown): unknown {
  if (!isObject(input)) return input;
  const entries = Object.entries(input);
  return Object.fromEntries(
    entries.map(([key, value]) => [key, isHistoryKey(key) && Array.isArray(value) ? [] : value]),
  );
}
