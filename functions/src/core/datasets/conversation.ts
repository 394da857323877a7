// Rows that stand for a whole conversation: its `turns` as they are to be said, or a `goal` for a simulated user.
import { asText, isObject } from '../support/json.js';
import { isBlank } from '../support/text.js';
import type { RawRow } from './row.js';

function isTurn(item: unknown): boolean {
  return (
    typeof item === 'string' || (isObject(item) && ('input' in item || 'error' in item || 'role' in item))
  );
}

/** A row that has an `input` or an `output` of its own is one case, whatever its other columns are called. */
export function isConversation({ input, output, turns, goal, persona }: RawRow): boolean {
  // A table has an empty text in every cell that was left empty.
  const isAbsent = (value: unknown): boolean => value === undefined || isBlank(value);
  if (!isAbsent(input) || !isAbsent(output)) return false;
  if (Array.isArray(turns) && turns.length > 0) return turns.every(isTurn);
  return typeof goal === 'string' && !isBlank(goal) && (typeof persona === 'string' || isAbsent(turns));
}

/** The turns as cases. They may be written as texts, as cases, or as messages with a `role`. */
export function readTurns({ turns }: RawRow): RawRow[] {
  const cases: RawRow[] = [];
  for (const item of Array.isArray(turns) ? (turns as unknown[]) : []) {
    if (!isObject(item)) cases.push({ input: item });
    else if ('input' in item || !('role' in item)) cases.push(item);
    else {
      const [said, last] = [item.content ?? item.text, cases.at(-1)];
      if (/^(user|human)$/i.test(asText(item.role))) cases.push({ input: said });
      else if (/^(assistant|model|ai|agent)$/i.test(asText(item.role)) && last)
        last.output = last.output === undefined ? said : `${asText(last.output)}\n${asText(said)}`;
    }
  }
  return cases;
}
