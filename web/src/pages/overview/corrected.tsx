import { Link } from '@tanstack/react-router';
import type { ReactNode } from 'react';
import { describeHalving } from '../../../../functions/src/core/reviews/halving.js';
import { findByMetric } from '../../../../functions/src/core/scores/keys.js';
import { formatNumber } from '../../../../functions/src/core/scores/format.js';
import { plural } from '../../../../functions/src/core/support/text.js';
import { useApi } from '../../api/hooks.js';
import { Badge } from '../../components/feedback.js';
import { describeBounds, formatPercent } from '../../lib/format.js';

/** It reads the range's cases, so it is not repeated with the rest of the Overview. */
const FRESH_MS = 15 * 60_000;

/** What people would have said of the range's cases. All the cards of a flow share one request. */
export function Corrected({
  metric,
  isBoolean,
  ...range
}: {
  metric: string;
  isBoolean: boolean;
  flow: string;
  from: string;
}): ReactNode {
  const { data } = useApi(
    'GET /api/v1/reviews/corrected',
    { query: range },
    { staleTime: FRESH_MS, refetchOnWindowFocus: false },
  );
  const correction = findByMetric(data?.metrics ?? [], metric);
  if (!correction?.corrected || correction.trust === 'unknown') return null;
  const { corrected, scale, labels, trust, warnings } = correction;
  const format = scale === 'share' ? formatPercent : formatNumber;
  return (
    <div className="stack tight">
      <p className="row tight">
        <Link to="/review" search={{ ...range, metric, tab: 'agreement' }} className="label">
          {scale === 'share' && !isBoolean ? 'People would pass' : 'People would say'}
        </Link>
        <strong>{format(corrected.mean)}</strong>
        <span className="muted small">{describeBounds(corrected.interval, format)}</span>
        {(trust === 'too-high' || trust === 'too-low') && (
          <Badge tone="warn">the metric is {trust.replace('-', ' ')}</Badge>
        )}
      </p>
      <p className="muted small">
        From {plural(labels, 'random review')}. {describeHalving(correction, 'review')} {warnings.join(' ')}
      </p>
    </div>
  );
}
