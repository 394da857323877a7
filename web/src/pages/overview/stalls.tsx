import type { ReactNode } from 'react';
import { client } from '../../api/client.js';
import { useAction, useApi } from '../../api/hooks.js';
import { ForWriters } from '../../components/dialog.js';
import { Failure, Notice } from '../../components/feedback.js';
import { formatTime } from '../../lib/format.js';
import { REFRESH_MS } from './range.js';

const LATE_MS = 120_000;

/** Whatever keeps the numbers below from being current. */
export function Stalls(): ReactNode {
  const backlog = useApi('GET /api/v1/backlog', {}, { refetchInterval: REFRESH_MS }).data;
  const paused = useApi('GET /api/v1/judging/spend', { query: { days: 1 } }).data?.paused;
  const mend = useAction((endpoint: 'POST /api/v1/backlog/retry' | 'POST /api/v1/monitors/resume') =>
    client.request(endpoint),
  );
  const button = (label: string, endpoint: Parameters<typeof mend.mutate>[0]): ReactNode => (
    <ForWriters>
      <button className="link" disabled={mend.isPending} onClick={() => mend.mutate(endpoint)}>
        {label}
      </button>
    </ForWriters>
  );
  return (
    <>
      <Failure error={mend.error} />
      {paused && (
        <Notice tone="warn" action={button('Resume', 'POST /api/v1/monitors/resume')}>
          Monitors have paid no judge since {formatTime(paused.at)}
          {paused.by && `, when ${paused.by} paused them`}. Those scores stay pending.
        </Notice>
      )}
      {backlog && backlog.parked.blocks.length + backlog.parked.traces.length > 0 && (
        <Notice tone="warn" action={button('Try again', 'POST /api/v1/backlog/retry')}>
          Some traces were parked after failing repeatedly, and their scores are missing here. The server's
          log has the cause.
        </Notice>
      )}
      {backlog?.waitingSince !== undefined && backlog.now - backlog.waitingSince > LATE_MS && (
        <Notice tone="warn">
          Scoring is behind: spans received at {formatTime(backlog.waitingSince)} are still waiting.
        </Notice>
      )}
    </>
  );
}
