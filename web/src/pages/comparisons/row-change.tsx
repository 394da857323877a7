import { type ReactNode, useMemo } from 'react';
import type { MetricComparison } from '../../../../functions/src/core/comparisons/comparison.js';
import type { RunRow } from '../../../../functions/src/core/runs/run.js';
import { formatNumber } from '../../../../functions/src/core/scores/format.js';
import type { ResponseOf } from '../../../../sdk/client.js';
import { Badge } from '../../components/feedback.js';
import { Labelled } from '../../components/page.js';
import { NamedValues } from '../../content/case-fields.js';
import { RowChat } from '../../chats/row-chat.js';
import { TraceLinks } from '../../content/trace-links.js';
import { Value } from '../../content/value.js';
import { formatValue } from '../../lib/format.js';
import { ScoreItems } from '../../scores/score.js';
import { diffTexts, type Piece } from './diff.js';

type ComparedRow = ResponseOf<'GET /api/v1/compare'>['rows'][number];

function diffOf({ baseline, candidate }: ComparedRow): ReturnType<typeof diffTexts> {
  if (baseline?.output === undefined || candidate?.output === undefined) return undefined;
  return diffTexts(formatValue(baseline.output), formatValue(candidate.output));
}

function ChangeBadge({
  change: { metric, baseline, candidate },
  comparison,
  better,
}: {
  better: boolean;
  change: ComparedRow['changes'][number];
  comparison?: MetricComparison;
}): ReactNode {
  const format = (value: number | null): string => {
    if (value === null) return 'no score';
    // Between the two lies the share of a repeated row's scores.
    if (value !== 0 && value !== 1) return formatNumber(value);
    if (comparison?.on === 'passRate') return value ? 'pass' : 'fail';
    return String(comparison?.baseline?.kind === 'boolean' ? Boolean(value) : value);
  };
  const isPaired = baseline !== null && candidate !== null;
  return (
    <Badge tone={!isPaired ? 'warn' : better ? 'good' : 'bad'}>
      <span className="truncate small">{metric}</span> {format(baseline)} → {format(candidate)}
      {isPaired && (better ? ', better' : ', worse')}
    </Badge>
  );
}

/** The server lists only a row's changes for the better, or only those for the worse: `better` says which were asked for. */
export function RowChange({
  row,
  metrics,
  better,
}: {
  row: ComparedRow;
  metrics: MetricComparison[];
  better: boolean;
}): ReactNode {
  const diff = useMemo(() => diffOf(row), [row]);
  const { input, reference } = row.candidate ?? row.baseline ?? {};
  return (
    <article className="card padded stack">
      <div className="row">
        <h3 className="mono row-id">{row.id}</h3>
        {row.changes.map((change) => (
          <ChangeBadge
            key={change.metric}
            change={change}
            better={better}
            comparison={metrics.find(({ metric }) => metric === change.metric)}
          />
        ))}
      </div>
      <div className="grid">
        <NamedValues values={{ Input: input, Reference: reference }} />
      </div>
      <div className="grid">
        {row.baseline && <Side name="Baseline" row={row.baseline} pieces={diff?.before} Mark="del" />}
        {row.candidate && <Side name="Candidate" row={row.candidate} pieces={diff?.after} Mark="ins" />}
      </div>
    </article>
  );
}

function Side({
  name,
  row,
  pieces,
  Mark,
}: {
  name: string;
  row: RunRow;
  pieces?: Piece[];
  Mark: 'del' | 'ins';
}): ReactNode {
  const marked = pieces?.map(({ text, changed }, index) =>
    changed ? <Mark key={index}>{text}</Mark> : text,
  );
  const scores = row.scores.filter(({ turn }) => turn === undefined);
  return (
    <Labelled label={`${name}'s output${row.repetition ? ', first repetition' : ''}`}>
      {row.error !== undefined && <p className="block bad toned">Failed: {row.error}</p>}
      {marked ? (
        <pre className={`block diff ${typeof row.output === 'string' ? 'prose' : ''}`}>{marked}</pre>
      ) : (
        row.output !== undefined && <Value value={row.output} />
      )}
      <RowChat row={row} />
      {scores.length > 0 && (
        <details>
          <summary>Scores and reasons</summary>
          <div className="card divided">
            <ScoreItems scores={scores} />
          </div>
        </details>
      )}
      <TraceLinks traceIds={row.traceIds} />
    </Labelled>
  );
}
