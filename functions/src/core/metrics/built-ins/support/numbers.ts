// One wrong digit hardly moves a share of words, so numbers are checked one by one.
import { addTo } from '../../../support/collections.js';
import { numberKey, type Token } from './tokens.js';

/** How many words on each side of a number say what it is about. */
const NEAR = 3;
/** A word that stands beside more numbers than this, as in a table, tells them apart no better for the rest. */
const MAX_PER_WORD = 200;
const APPROXIMATE =
  /(?:\b(?:about|approximately|around|roughly|nearly|almost)|~)\s*\D?(?:[\d.,]+\s*\p{L}*\s*\()?$/iu;

interface Place {
  key: string;
  near: Set<string>;
}

export interface KnownNumbers {
  keys: Set<string>;
  byWord: Map<string, Place[]>;
}

function nearOf(tokens: Token[], at: number): Set<string> {
  const words = (some: Token[]): string[] => some.flatMap(({ kind, key }) => (kind === 'word' ? key : []));
  const before = words(tokens.slice(Math.max(0, at - 2 * NEAR), at)).slice(-NEAR);
  const after = words(tokens.slice(at + 1, at + 1 + 2 * NEAR)).slice(0, NEAR);
  // The word that follows is mostly the unit, so it counts once more, however short it is.
  const unit = tokens[at + 1];
  return new Set([...before, ...after, ...(unit && unit.kind !== 'number' ? [`>${unit.key}`] : [])]);
}

/** A version, a date or a list such as 6.15.0 or 1,2,3 also bears out its parts. */
function keysOf({ text, key }: Token): string[] {
  const parts = text.split(/[.,: ]/);
  if (parts.length < 3 && !text.includes(' ')) return [key];
  const isGrouped = /^\d{1,3}(?:([.,])\d{3})(?:\1\d{3})*(?:[.,]\d{1,2})?$/.test(text);
  return isGrouped ? [key] : [key, ...parts.map(numberKey), numberKey(text.split(/(?=[.,:])/, 2).join(''))];
}

/** `said` are the user's question and the earlier turns. A number from there is not made up, but nothing says that it is right. */
export function knownNumbers(sources: Token[], said: Token[]): KnownNumbers {
  const keys = new Set(
    [...sources, ...said].flatMap((token) => (token.kind === 'number' ? keysOf(token) : [])),
  );
  const byWord = new Map<string, Place[]>();
  sources.forEach((token, at) => {
    if (token.kind !== 'number') return;
    const near = nearOf(sources, at);
    for (const key of keysOf(token)) {
      const place = { key, near };
      for (const word of near) if ((byWord.get(word)?.length ?? 0) < MAX_PER_WORD) addTo(byWord, word, place);
    }
  });
  return { keys, byWord };
}

export interface UnsupportedNumber {
  text: string;
  /** It is enough to fail the output. */
  isGrave: boolean;
}

/** `used` are the keys of all the output's numbers. A source's number that the output has too was not replaced. */
export function checkNumbers(
  sentence: string,
  tokens: Token[],
  known: KnownNumbers,
  used: Set<string>,
): UnsupportedNumber[] {
  return tokens.flatMap(({ kind, key, text, at: start }, at) => {
    // "One" is mostly no number.
    if (kind !== 'number' || /^one$/i.test(text)) return [];
    const shared = new Map<Place, number>();
    for (const word of nearOf(tokens, at))
      for (const place of known.byWord.get(word) ?? []) shared.set(place, (shared.get(place) ?? 0) + 1);
    let [own, other] = [0, 0];
    for (const [place, count] of shared) {
      if (place.key === key) own = Math.max(own, count);
      else if (!used.has(place.key)) other = Math.max(other, count);
    }
    // The sources have this number, but have another one in the very place where the output has it.
    if (known.keys.has(key)) return other >= 3 && other >= own + 2 ? { text, isGrave: true } : [];
    // A small count or a rough figure may be the output's own reckoning, unless it stands where the sources have another.
    if (/^(?:\d|10)$/.test(key) || !/\p{Nd}/u.test(text)) return { text, isGrave: other >= 1 };
    return { text, isGrave: other >= 3 || !APPROXIMATE.test(sentence.slice(Math.max(0, start - 50), start)) };
  });
}
