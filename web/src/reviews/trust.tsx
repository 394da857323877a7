import type { ReactNode } from 'react';
import type { Correction } from '../../../functions/src/core/reviews/corrected.js';
import { describeHalving } from '../../../functions/src/core/reviews/halving.js';
import { Notice, type Tone } from '../components/feedback.js';

const TONES: Record<Correction['trust'], Tone> = {
  unknown: 'neutral',
  yes: 'good',
  'too-high': 'bad',
  'too-low': 'bad',
  unrelated: 'warn',
  'other-scale': 'info',
};

/** `noun` is what a label is called. */
export function Trust({
  correction,
  noun = 'random review',
}: {
  correction: Correction;
  noun?: string;
}): ReactNode {
  const notes = [describeHalving(correction, noun), ...correction.warnings].filter(Boolean);
  return (
    <Notice tone={TONES[correction.trust]}>
      <p>
        <strong>Can you trust this number?</strong> {correction.text}
      </p>
      {notes.length > 0 && <p className="muted small">{notes.join(' ')}</p>}
    </Notice>
  );
}
