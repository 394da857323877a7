import type { Aggregate } from '../../../functions/src/stats/aggregate.js';
import { useApi } from './hooks.js';

/** The flows and metrics of the last 30 days, for filters to offer. Each metric is as its first flow has it. */
export function useProduction(): { flows: string[]; metrics: Aggregate[]; isPending: boolean } {
  const { data, isPending } = useApi(
    'GET /api/v1/series',
    { query: { period: 'day', split: 'flow' } },
    { staleTime: 60_000 },
  );
  const series = data?.series ?? [];
  const metrics = new Map(
    series.toReversed().flatMap(({ total }) => total.metrics.map((each) => [each.metric, each])),
  );
  return {
    flows: series.flatMap(({ flow }) => flow ?? []).sort(),
    metrics: [...metrics.values()].sort((a, b) => a.metric.localeCompare(b.metric)),
    isPending,
  };
}
