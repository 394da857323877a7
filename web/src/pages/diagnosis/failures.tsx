import type { ReactNode } from 'react';
import type { Failure } from '../../../../functions/src/core/diagnosis/diagnosis.js';
import { type Column, Table } from '../../components/table.js';
import { TraceLinks } from '../../content/trace-links.js';
import { formatCount, formatTime } from '../../lib/format.js';

export function Failures({ failures, hasSides }: { failures: Failure[]; hasSides: boolean }): ReactNode {
  const count = (header: string, field: 'baseline' | 'candidate'): Column<Failure> => ({
    header,
    width: 100,
    numeric: true,
    cell: (failure) => formatCount(failure[field]),
  });
  const columns: Column<Failure>[] = [
    {
      header: 'Step and message',
      cell: ({ step, message, caught, examples }) => (
        <div className="stack tight">
          <strong>{step}</strong>
          <p className="mono">{message}</p>
          {caught > 0 && <p className="muted small">In {formatCount(caught)} of these, the flow went on.</p>}
          <TraceLinks label="Examples" traceIds={examples} />
        </div>
      ),
    },
    ...(hasSides
      ? [count('Baseline', 'baseline'), count('Candidate', 'candidate')]
      : [count('Cases', 'candidate')]),
    { header: 'First seen', width: 170, cell: ({ firstSeen }) => formatTime(firstSeen) },
  ];
  return (
    <Table
      cards
      label="Errors"
      rows={failures}
      columns={columns}
      keyOf={({ step, message }) => `${step}\n${message}`}
    />
  );
}
