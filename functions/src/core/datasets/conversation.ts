// Rows that stand for a whole conversation: its `turns` as they are to be said, or a `goal` for a simulated user.
import { asText, isObject } from '../support/json.js';
import { isBlank } from '../support/text.js';
import type { RawRow } from './row.js';

function roleOf(item: RawRow): unknown {
  return item.role ?? item.speaker ?? item.from;
}

function isTurn(item: unknown): boolean {
  if (!isObject(item)) return typeof item === 'string';
  return 'input' in item || 'error' in item || roleOf(item) !== undefined;
}

export function areTurns(turns: unknown): turns is unknown[] {
  return Array.isArray(turns) && turns.every(isTurn);
}

/** A row that has an `input` or an `output` of its own is one case, whatever its other columns are called. */
export function isConversation({ input, output, turns, goal, persona }: RawRow): boolean {
  // A table has an empty text in every cell that was left empty.
  const isAbsent = (value: unknown): boolean => value === undefined || isBlank(value);
  if (!isAbsent(input) || !isAbsent(output)) return false;
  if (Array.isArray(turns) && turns.length > 0) return areTurns(turns);
  return typeof goal === 'string' && !isBlank(goal) && (typeof persona === 'string' || isAbsent(turns));
}

/** The turns as cases. They may be written as texts, as cases, or as messages with a `role`, `speaker` or `from`. */
export function readTurns({ turns }: RawRow): RawRow[] {
  const cases: RawRow[] = [];
  for (const item of Array.isArray(turns) ? (turns as unknown[]) : []) {
    if (!isObject(item)) cases.push({ input: item });
    else if ('input' in item || roleOf(item) === undefined) cases.push(item);
    else {
      const [said, last] = [item.content ?? item.text ?? item.value, cases.at(-1)];
      if (/^(user|human)$/i.test(asText(roleOf(item)))) cases.push({ input: said });
      else if (/^(assistant|model|ai|agent|gpt|bot)$/i.test(asText(roleOf(item))) && last)
        last.output = last.output === undefined ? said : `${asText(last.output)}\n${asText(said)}`;
    }
  }
  return cases;
}
