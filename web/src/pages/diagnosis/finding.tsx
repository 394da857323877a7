import { Link } from '@tanstack/react-router';
import { type ReactNode, useState } from 'react';
import type { Finding } from '../../../../functions/src/core/diagnosis/diagnosis.js';
import type { ResponseOf } from '../../../../sdk/client.js';
import { useApi } from '../../api/hooks.js';
import { Badge } from '../../components/feedback.js';
import { type Column, Table } from '../../components/table.js';
import { Sentence } from '../../content/sentence.js';
import { TraceLinks } from '../../content/trace-links.js';
import { Snippet } from '../../content/value.js';

const KINDS: Record<Finding['kind'], string> = { step: 'A step', group: 'A group', mix: 'Who is asking' };
const SIDES = ['failing', 'passing'] as const;

type Trace = ResponseOf<'GET /api/v1/traces/:traceId'>;
type Line = { name: string; differs?: boolean } & Record<(typeof SIDES)[number], ReactNode>;

/** The diagnosis has only figures. What the steps said comes from the two traces, once they have loaded. */
function Pair({ pair }: { pair: NonNullable<Finding['pair']> }): ReactNode {
  const traces = {
    failing: useApi('GET /api/v1/traces/:traceId', { params: { traceId: pair.failing } }).data,
    passing: useApi('GET /api/v1/traces/:traceId', { params: { traceId: pair.passing } }).data,
  };
  const line = (
    name: string,
    cell: (trace: Trace | undefined, side: (typeof SIDES)[number]) => ReactNode,
  ): Line => ({
    name,
    failing: cell(traces.failing, 'failing'),
    passing: cell(traces.passing, 'passing'),
  });
  const lines: Line[] = [
    line('Trace', (_, side) => (
      <Link to="/traces/$traceId" params={{ traceId: pair[side] }} className="mono">
        {pair[side].slice(0, 8)}
      </Link>
    )),
    line('Input', (trace) => <Snippet value={trace?.cases[0]?.input} twoLines />),
    ...pair.steps.map((step) => ({
      ...line(step.name, (trace, side) => {
        const { documents, messages, output } = trace?.steps.findLast(({ name }) => name === step.name) ?? {};
        const said = documents ?? messages?.at(-1)?.text ?? output;
        return (
          <>
            <p>{step[side]}</p>
            {said !== undefined && (
              <p className="muted small">
                <Snippet value={said} twoLines />
              </p>
            )}
          </>
        );
      }),
      differs: step.differs,
    })),
    line('Output', (trace) => <Snippet value={trace?.cases[0]?.error ?? trace?.cases[0]?.output} twoLines />),
  ];
  const columns: Column<Line>[] = [
    {
      header: 'Step',
      width: 220,
      cell: ({ name, differs }) => (
        <div className="row tight">
          <strong>{name}</strong>
          {differs && <Badge tone="warn">differs</Badge>}
        </div>
      ),
    },
    { header: 'Went badly', cell: ({ failing }) => failing },
    { header: pair.sameInput ? 'Went well, on the same input' : 'Went well', cell: ({ passing }) => passing },
  ];
  return (
    <Table
      cards
      label="Two traces, step by step"
      rows={lines}
      columns={columns}
      keyOf={(each) => lines.indexOf(each)}
    />
  );
}

export function FindingCard({ finding, isFirst }: { finding: Finding; isFirst: boolean }): ReactNode {
  const { kind, text, examples, pair } = finding;
  const [isOpen, setOpen] = useState(isFirst);
  return (
    <article className="card padded stack finding">
      <div className="stack tight">
        <div className="row">
          <Badge tone={kind === 'mix' ? 'info' : 'bad'}>{KINDS[kind]}</Badge>
        </div>
        <p className="said">
          <Sentence text={text} />
        </p>
        <div className="row apart">
          <TraceLinks label="Examples" traceIds={examples} />
          {pair && (
            <button className="link small" aria-expanded={isOpen} onClick={() => setOpen(!isOpen)}>
              {isOpen ? 'Hide the two traces' : 'Show one beside a trace that went well'}
            </button>
          )}
        </div>
      </div>
      {pair && isOpen && <Pair pair={pair} />}
    </article>
  );
}
