import { plural } from '../support/text.js';
import type { Correction } from './corrected.js';

/** Nothing while there are too few labels to say. */
export function describeHalving({ moreToHalve, trust }: Correction, noun: string): string {
  if (trust === 'unknown') return '';
  if (moreToHalve === null)
    return `More ${noun}s alone would not halve the interval: that needs more cases too.`;
  return `About ${plural(Number(moreToHalve.toPrecision(2)), `more ${noun}`)} would halve the interval.`;
}
