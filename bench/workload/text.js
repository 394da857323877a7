import { createHash } from 'node:crypto';

const SYLLABLES = [...'bcdfghlmnprstvw'].flatMap((first) => [...'aeiou'].map((vowel) => first + vowel));
const VOCABULARY = 5000;

function bytesOf(seed, length) {
  return createHash('shake256', { outputLength: length }).update(seed).digest();
}

export function hexOf(seed, digits) {
  return bytesOf(seed, digits / 2).toString('hex');
}

function word(rank) {
  const syllable = SYLLABLES[rank % SYLLABLES.length];
  return rank < SYLLABLES.length ? syllable : syllable + word(Math.floor(rank / SYLLABLES.length));
}

/** Made-up words with the skewed frequencies of real ones: one repeated text would compress to nothing. */
function sentence(seed, words) {
  const bytes = bytesOf(seed, words * 2);
  const ranks = Array.from(
    { length: words },
    (_, at) => VOCABULARY ** (bytes.readUInt16BE(at * 2) / 2 ** 16),
  );
  return ranks.map((rank) => word(Math.floor(rank))).join(' ');
}

/** Three answers in four, so that scores can be checked. */
export function isAboutDogs(index) {
  return index % 4 !== 3;
}

/** The same for the same index. */
export function exchangeOf(index) {
  const facts = [
    `${isAboutDogs(index) ? 'Dogs' : 'Cats'} ${sentence(`a${index}`, 10)}`,
    sentence(`b${index}`, 10),
  ];
  return { question: `${sentence(`q${index}`, 9)}?`, facts, answer: `${facts[0]}.` };
}

/** How many of the first `count` exchanges mention dogs. */
export function countAboutDogs(count) {
  return count - Math.floor(count / 4);
}
