// Cuts a text of any script into the words and numbers that carry its content.
import { isObject } from '../../../support/json.js';

export interface Token {
  /** As it was written. */
  text: string;
  /** Equal for the forms of one word, and for the ways to write one number. */
  key: string;
  kind: 'word' | 'number' | 'filler';
  /** Where it starts in its sentence. */
  at: number;
}

const UNSPACED =
  '\\p{sc=Han}\\p{sc=Hiragana}\\p{sc=Katakana}ー\\p{sc=Thai}\\p{sc=Lao}\\p{sc=Khmer}\\p{sc=Myanmar}';
const NUMBER = "\\p{Nd}{1,40}(?:(?:[.,:٫٬]|[ '’](?=\\p{Nd}{3}(?!\\p{Nd})))\\p{Nd}{1,40}){0,8}";
/** Each piece has a bound on its length, so that no later step takes long over one. */
const PIECE = new RegExp(
  `([a-zA-Z]{1,200}(?![\\p{L}\\p{M}]))|(${NUMBER})|([[${UNSPACED}]--\\p{Nd}]{1,200})|[[\\p{L}\\p{M}]--[${UNSPACED}]]{1,200}`,
  'gv',
);
const WORDS = new Intl.Segmenter('und', { granularity: 'word' });

const NUMBER_WORDS = new Map([
  ...'zero one two three four five six seven eight nine ten eleven twelve thirteen fourteen fifteen sixteen seventeen eighteen nineteen'
    .split(' ')
    .map((word, value) => [word, String(value)] as const),
  ...'twenty thirty forty fifty sixty seventy eighty ninety'
    .split(' ')
    .map((word, at) => [word, String(20 + 10 * at)] as const),
]);

/** Unicode keeps each script's digits in a row from its zero, and some scripts have several such rows. */
function digitValue(digit: string): string {
  const code = digit.codePointAt(0) ?? 0;
  let zero = code;
  while (/\p{Nd}/u.test(String.fromCodePoint(zero - 1))) zero--;
  return String((code - zero) % 10);
}

/** 1,200.50 and 1.200,5 are both 1200.5, and 09:00 is 9. */
export function numberKey(text: string): string {
  if (/^[1-9]\d*$/.test(text)) return text;
  return text
    .replace(/(?![0-9])\p{Nd}/gu, digitValue)
    .replace(/(?<!^0)[.,٬ '’](?=\d{3}(?!\d))/g, '')
    .replace(/[,٫]/g, '.')
    .replace(/(?::00)+$|(?<=^\d+)\.0+$|(?<=^\d+\.\d*[1-9])0+$/, '')
    .replace(/^0+(?=\d)/, '');
}

/**
 * Short words are mostly grammar, which any text shares with any other. Four bytes are four Latin letters, and two of most
 * other scripts, whose words are shorter. A word is known by its start, so that its endings do not count.
 */
function wordToken(text: string, at: number, isAscii: boolean): Token {
  const lower = text.toLowerCase();
  const number = NUMBER_WORDS.get(lower);
  if (number !== undefined) return { text, key: number, kind: 'number', at };
  const isAcronym = text.length > 1 && text !== lower && text === text.toUpperCase();
  const isShort = text.length < 4 && (isAscii || Buffer.byteLength(text) < 4);
  const isFiller = (isShort && !isAcronym) || (!isAscii && /^\p{sc=Hiragana}{1,3}$/u.test(text));
  const stem = lower.slice(0, !isAscii && /^\p{sc=Hangul}/u.test(text) ? 2 : 5);
  return { text, key: stem[4] === 's' ? stem.slice(0, 4) : stem, kind: isFiller ? 'filler' : 'word', at };
}

export function tokensOf(sentence: string): Token[] {
  const tokens: Token[] = [];
  for (const { 0: text, 1: ascii, 2: number, 3: unspaced, index } of sentence.matchAll(PIECE)) {
    if (number) tokens.push({ text, key: numberKey(text), kind: 'number', at: index });
    else if (!unspaced) tokens.push(wordToken(text, index, ascii !== undefined));
    else
      for (const word of WORDS.segment(text)) tokens.push(wordToken(word.segment, index + word.index, false));
  }
  return tokens;
}

/** The texts and numbers within a value. `withKeys` adds the names of its fields, as words. */
export function textsIn(value: unknown, withKeys = false): string[] {
  if (Array.isArray(value)) return value.flatMap((item) => textsIn(item, withKeys));
  if (!isObject(value))
    return typeof value === 'string' || typeof value === 'number' ? [String(value).normalize('NFKC')] : [];
  return Object.entries(value).flatMap(([name, item]) => [
    ...(withKeys ? [name.replace(/(?<=\p{Ll})(?=\p{Lu})/gu, ' ')] : []),
    ...textsIn(item, withKeys),
  ]);
}

/** The numbers of a list's items, and marks of citations such as [2], assert nothing. */
const MARKS =
  /^[\s>#*-]{0,12}(?:step )?\d{1,2}[.):](?=\s|\*)|\[\^?(?:\p{L}+ ?)?\d{1,3}(?:[,-] ?\d{1,3})*\]|【[^】\n]{1,30}】/gimu;

export function sentencesIn(text: string): string[] {
  return text
    .replace(MARKS, '')
    .split(/(?<=[.!?…])\s+(?=\P{Ll})|(?<=[。।؟]|[^\p{ASCII}][!?])|\n/u)
    .map((sentence) => sentence.trim())
    .filter(Boolean);
}
