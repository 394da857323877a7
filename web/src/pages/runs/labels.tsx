import type { ReactNode } from 'react';
import type { Run } from '../../../../functions/src/core/runs/run.js';
import { whyNothingScored } from '../../../../functions/src/core/runs/state.js';
import { useApi } from '../../api/hooks.js';
import { Badge } from '../../components/feedback.js';
import type { Option } from '../../components/form.js';
import { formatTime } from '../../lib/format.js';

export const POLL_MS = 1500;

const TONES = { queued: 'neutral', running: 'info', done: 'good', failed: 'bad', cancelled: 'warn' } as const;

export function nameOf({ name, id }: Run): string {
  return name ?? id;
}

export function StateBadge({ run }: { run: Run }): ReactNode {
  if (whyNothingScored(run)) return <Badge tone="bad">nothing scored</Badge>;
  if (run.cancelling) return <Badge tone="warn">cancelling</Badge>;
  return <Badge tone={TONES[run.state]}>{run.state}</Badge>;
}

/** The newest runs that are done. */
export function useFinishedRuns(): { runs: Run[] | undefined; options: Option[] } {
  const { data } = useApi('GET /api/v1/runs', { query: { limit: 100 } });
  const runs = data?.runs.filter(({ state }) => state === 'done');
  return {
    runs,
    options: (runs ?? []).map((run) => [run.id, `${nameOf(run)} · ${formatTime(run.createdAt)}`]),
  };
}

/** Tells whether the dataset that a run names has been deleted. Another may have its name by now. */
export function useDatasetIsGone(): (run: Run) => boolean {
  const datasets = useApi('GET /api/v1/datasets', {}).data?.datasets;
  return ({ dataset, createdAt }) =>
    datasets?.some((each) => each.id === dataset && each.createdAt <= createdAt) === false;
}

/** A selection of traces, as its filters. */
export function describeTraces({ limit, ...filter }: NonNullable<Run['traces']>): string {
  const filters = Object.entries(filter).flatMap(([name, value]) =>
    typeof value === 'string' ? `${name === 'q' ? 'the text' : name} ${value}` : (value ?? []),
  );
  return filters.length > 0 ? `traces with ${filters.join(', ')}` : 'the newest traces';
}
