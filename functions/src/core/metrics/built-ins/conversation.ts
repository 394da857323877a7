import { type SessionTurn, textOf } from '../../cases/turns.js';
import { cap, plural } from '../../support/text.js';
import { TURNS } from '../judged/material.js';
import { defineMetric } from '../metric.js';

export const turnCount = defineMetric({
  name: 'turn_count',
  description: 'How many turns a session has.',
  version: '1',
  per: 'session',
  direction: 'lower',
  inputs: { turns: TURNS },
  score: ({ turns }) => ({ value: turns.length, reason: `It ends with turn ${turns.length}.` }),
});

/** In bytes of UTF-8, so that a few Chinese characters count for as much as a few words. "Yes" and "tell me more" are less. */
const SHORTEST_QUESTION = 14;
/** A question is compared in full with this many before it. Older ones count only if they are the same word for word. */
const RECENT_TURNS = 10;
const LEAST_SHARED = 0.85;
const MAX_COMPARED = 2000;

interface Question {
  text: string;
  /** Its runs of three characters, which need no spaces between words. */
  pieces: Set<string>;
  /** "Order 4711" and "order 4712" share nearly all of those, and are two questions. */
  numbers: string;
}

function questionOf(input: unknown): Question {
  const words =
    textOf(input)
      .normalize('NFKC')
      .toLowerCase()
      .match(/[\p{L}\p{M}\p{N}]+/gu) ?? [];
  const text = words.join(' ');
  const letters = [...text.slice(0, MAX_COMPARED)];
  const pieces = new Set(letters.slice(2).map((_, at) => letters.slice(at, at + 3).join('')));
  return { text, pieces, numbers: text.match(/\p{N}+/gu)?.join(' ') ?? '' };
}

/** The later one may add a complaint, but an earlier one that it only builds on makes up less than half of it. */
function repeats(later: Question, earlier: Question): boolean {
  if (later.numbers !== earlier.numbers || Math.max(later.text.length, earlier.text.length) > MAX_COMPARED)
    return false;
  const shared = [...earlier.pieces].filter((piece) => later.pieces.has(piece)).length;
  return shared / earlier.pieces.size >= LEAST_SHARED && shared / later.pieces.size >= 0.6;
}

export const repeatedQuestion = defineMetric({
  name: 'repeated_question',
  description:
    'The user asked the same thing again, in nearly the same words. It does not see a question in other words.',
  version: '1',
  per: 'session',
  direction: 'lower',
  pass: { equals: false },
  inputs: { turns: TURNS },
  score(fields) {
    const turns = fields.turns as SessionTurn[];
    if (turns.every(({ input }) => input === undefined)) return { skipped: 'No turn has an input.' };
    const firstAsked = new Map<string, number>();
    const recent: (Question & { turn: number })[] = [];
    for (const [at, { input }] of turns.entries()) {
      const question = { ...questionOf(input), turn: at + 1 };
      if (Buffer.byteLength(question.text) < SHORTEST_QUESTION) continue;
      const earlier =
        firstAsked.get(question.text) ?? recent.findLast((each) => repeats(question, each))?.turn;
      if (earlier !== undefined) {
        const reason = `Turn ${question.turn} repeats turn ${earlier}: "${cap(textOf(input), 200)}"`;
        return { value: true, reason, details: { turn: question.turn } };
      }
      firstAsked.set(question.text, question.turn);
      if (recent.push(question) > RECENT_TURNS) recent.shift();
    }
    return { value: false, reason: `No question is repeated in its ${plural(turns.length, 'turn')}.` };
  },
});
