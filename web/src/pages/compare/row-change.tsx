import { diffWordsWithSpace } from 'diff';
import { type ReactNode, useMemo } from 'react';
import type { RunRow } from '../../../../functions/src/runs/run.js';
import type { MetricComparison } from '../../../../functions/src/stats/comparison.js';
import { formatNumber } from '../../../../functions/src/stats/format.js';
import type { ResponseOf } from '../../../../sdk/client.js';
import { Badge } from '../../components/feedback.js';
import { Labelled } from '../../components/page.js';
import { NamedValues } from '../../content/case-fields.js';
import { TraceLinks } from '../../content/trace-links.js';
import { Value } from '../../content/value.js';
import { formatValue } from '../../lib/format.js';
import { ScoreItems } from '../../scores/score.js';

type Row = ResponseOf<'GET /api/v1/compare'>['rows'][number];
type Parts = ReturnType<typeof diffWordsWithSpace>;

/** Past these a diff is slow to make and says little, and the outputs are shown whole. */
const MAX_DIFF = { characters: 20_000, edits: 400 };

function diffOf({ baseline, candidate }: Row): Parts | undefined {
  if (baseline?.output === undefined || candidate?.output === undefined) return undefined;
  const [before, after] = [formatValue(baseline.output), formatValue(candidate.output)];
  if (before.length + after.length > MAX_DIFF.characters) return undefined;
  return diffWordsWithSpace(before, after, { maxEditLength: MAX_DIFF.edits });
}

function ChangeBadge({
  change: { metric, baseline, candidate },
  comparison,
}: {
  change: Row['changes'][number];
  comparison?: MetricComparison;
}): ReactNode {
  const higher = comparison?.on === 'passRate' || comparison?.direction !== 'lower';
  const better = baseline === null || (candidate !== null && candidate > baseline === higher);
  const format = (value: number | null): string => (value === null ? 'no score' : formatNumber(value));
  return (
    <Badge tone={better ? 'good' : 'bad'}>
      <span className="truncate small">{metric}</span> {format(baseline)} → {format(candidate)},{' '}
      {better ? 'better' : 'worse'}
    </Badge>
  );
}

export function RowChange({ row, metrics }: { row: Row; metrics: MetricComparison[] }): ReactNode {
  const parts = useMemo(() => diffOf(row), [row]);
  const { input, reference } = row.candidate ?? row.baseline ?? {};
  return (
    <article className="card padded stack">
      <div className="row">
        <h3 className="mono row-id">{row.id}</h3>
        {row.changes.map((change) => (
          <ChangeBadge
            key={change.metric}
            change={change}
            comparison={metrics.find(({ metric }) => metric === change.metric)}
          />
        ))}
      </div>
      <div className="grid">
        <NamedValues values={{ Input: input, Reference: reference }} />
      </div>
      <div className="grid">
        {row.baseline && (
          <Side name="Baseline" row={row.baseline} parts={parts?.filter(({ added }) => !added)} />
        )}
        {row.candidate && (
          <Side name="Candidate" row={row.candidate} parts={parts?.filter(({ removed }) => !removed)} />
        )}
      </div>
    </article>
  );
}

function Side({ name, row, parts }: { name: string; row: RunRow; parts?: Parts }): ReactNode {
  const marked = parts?.map(({ value, added, removed }, index) =>
    added ? <ins key={index}>{value}</ins> : removed ? <del key={index}>{value}</del> : value,
  );
  return (
    <Labelled label={`${name}'s output${row.repetition ? ', first repetition' : ''}`}>
      {row.error !== undefined && <p className="block bad toned">Failed: {row.error}</p>}
      {marked ? (
        <pre className={`block diff ${typeof row.output === 'string' ? 'prose' : ''}`}>{marked}</pre>
      ) : (
        row.output !== undefined && <Value value={row.output} />
      )}
      <details>
        <summary>Scores and reasons</summary>
        <div className="stack tight">
          <div className="card divided">
            <ScoreItems scores={row.scores} />
          </div>
          <TraceLinks traceIds={row.traceIds} />
        </div>
      </details>
    </Labelled>
  );
}
