import { Link } from '@tanstack/react-router';
import type { ReactNode } from 'react';

export function TraceLinks({
  traceIds = [],
  label = 'Trace',
}: {
  traceIds?: string[];
  label?: string;
}): ReactNode {
  if (traceIds.length === 0) return null;
  return (
    <p className="row small">
      <span className="label">{label}</span>
      {[...new Set(traceIds)].map((traceId) => (
        <Link key={traceId} to="/traces/$traceId" params={{ traceId }} className="mono">
          {traceId.slice(0, 8)}
        </Link>
      ))}
    </p>
  );
}
