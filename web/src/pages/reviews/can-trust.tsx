import type { ReactNode } from 'react';
import { useApi } from '../../api/hooks.js';
import { Failure } from '../../components/feedback.js';
import { useView } from '../../lib/view.js';
import { Trust } from '../../reviews/trust.js';

/** It is not read again after each review, since a figure that moved would tell the reviewer what the metric had said. */
export function CanTrust({ metric }: { metric: string }): ReactNode {
  const [{ flow, release, from, to, tab }] = useView();
  const query = { metric, flow, release, from, to };
  const { data, error } = useApi(
    'GET /api/v1/reviews/corrected',
    { query },
    { staleTime: 0, refetchOnWindowFocus: tab === 'agreement' },
  );
  return data?.metrics[0] ? <Trust correction={data.metrics[0]} /> : <Failure error={error} />;
}
