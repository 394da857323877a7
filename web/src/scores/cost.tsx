import type { ReactNode } from 'react';
import type { Cost as Total } from '../../../functions/src/core/prices/cost.js';
import { formatDollars } from '../../../functions/src/core/scores/format.js';
import { formatCount } from '../lib/format.js';

/** A total is never shown without the cases that it leaves out. */
export function Cost({
  total: { cost, unpriced },
  children,
}: {
  total: Total;
  children?: ReactNode;
}): ReactNode {
  if (cost === null) return <span className="muted">Not priced</span>;
  return (
    <>
      {formatDollars(cost)}
      {children}
      {unpriced > 0 && <p className="warn toned small">{formatCount(unpriced)} unpriced</p>}
    </>
  );
}
