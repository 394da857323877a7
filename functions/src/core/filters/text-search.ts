// Finds text in a case's input or output as a person reads it, whatever its letter case, escapes or line breaks.
import { z } from 'zod';

/** The match and the text around it, as three plain texts, so that a page can mark it without reading any markup. */
export const excerptSchema = z.object({ before: z.string(), match: z.string(), after: z.string() });
export type Excerpt = z.infer<typeof excerptSchema>;

const BEFORE = 40;
const AFTER = 100;

/** JSON's and Python's escapes, in text that a sender encoded once more than it was decoded. */
const ESCAPE = /\\+(?:u([\da-fA-F]{4})|x([\da-fA-F]{2})|U(000[\da-fA-F]{5})|([nrt])|(["'/]))/g;

function unescaped(text: string): string {
  return text.replace(
    ESCAPE,
    (_all, short?: string, byte?: string, long?: string, _blank?, mark?: string) => {
      const digits = short ?? byte ?? long;
      return digits ? String.fromCodePoint(parseInt(digits, 16)) : (mark ?? ' ');
    },
  );
}

function tidy(text: string): string {
  return text.normalize('NFKC').replace(/\s+/g, ' ');
}

/**
 * Going through capitals joins ß with ss. The replacements undo the two rules of lower case that depend on the language
 * or on a letter's neighbours, which are Turkish İ and Greek final ς, and make typed and printed quotes one.
 */
function fold(text: string): string {
  return text
    .toLowerCase()
    .toUpperCase()
    .replace(/I\u0307/g, 'I')
    .toLowerCase()
    .replace(/ς/g, 'σ')
    .replace(/[‘’]/g, "'")
    .replace(/[“”]/g, '"');
}

/** The texts and numbers in a value. Its keys are the same in every case, so they are left out. */
function* textsIn(value: unknown): Generator<string> {
  if (typeof value === 'object') {
    for (const item of Object.values(value ?? {})) yield* textsIn(item);
  } else if (typeof value === 'number') {
    yield String(value);
  } else if (typeof value === 'string') {
    yield value;
    if (value.includes('\\')) yield unescaped(value);
  }
}

/** Folding can change a text's length, so a place in the folded text is found again by folding piece after piece. */
function placeIn(text: string, foldedPlace: number): number {
  let [place, folded] = [0, 0];
  for (const character of text) {
    if (folded >= foldedPlace) break;
    place += character.length;
    folded += character < '\u0080' ? 1 : fold(character).length;
  }
  return place;
}

function excerptOf(text: string, start: number, end: number): Excerpt {
  const before =
    start > BEFORE ? text.slice(start - BEFORE, start).replace(/^(\S{0,15} )?/, '…') : text.slice(0, start);
  const after = text.slice(end, end + AFTER) + (end + AFTER < text.length ? '…' : '');
  return { before: before.toWellFormed(), match: text.slice(start, end), after: after.toWellFormed() };
}

/** Gives a function that finds the first place in a value at which it holds `sought`. */
export function createTextSearch(sought: string): (value: unknown) => Excerpt | undefined {
  const needle = fold(tidy(sought)).trim();
  return (value) => {
    for (const raw of textsIn(value)) {
      const text = tidy(raw);
      const at = fold(text).indexOf(needle);
      if (at >= 0) return excerptOf(text, placeIn(text, at), placeIn(text, at + needle.length));
    }
    return undefined;
  };
}
