import type { UseQueryResult } from '@tanstack/react-query';
import type { MetricDescription } from '../../../functions/src/core/metrics/description.js';
import type { Aggregate } from '../../../functions/src/core/scores/aggregate.js';
import { FEEDBACK_PREFIX } from '../../../functions/src/core/scores/feedback.js';
import { findByMetric, metricOfKey } from '../../../functions/src/core/scores/keys.js';
import type { ResponseOf } from '../../../sdk/client.js';
import { useApi } from './hooks.js';

interface Production {
  flows: string[];
  /** Each metric is as its first flow has it. */
  metrics: Aggregate[];
  /** Named as a filter names it. */
  feedback: Aggregate[];
  /** Those that a metric has given, in any flow. */
  categoriesOf: (metric: string) => string[];
  isPending: boolean;
}

/** The flows and metrics of the server's default range of days, for filters to offer. */
export function useProduction(): Production {
  const { data, isPending } = useApi(
    'GET /api/v1/series',
    { query: { period: 'day', split: 'flow' } },
    { staleTime: 60_000 },
  );
  const series = data?.series ?? [];
  const metrics = new Map(
    series.toReversed().flatMap(({ total }) => total.metrics.map((each) => [each.metric, each])),
  );
  const feedback = new Map(series.flatMap(({ total }) => total.feedback.map((each) => [each.metric, each])));
  return {
    feedback: [...feedback].map(([name, each]) => ({
      ...each,
      metric: metrics.has(name) ? FEEDBACK_PREFIX + name : name,
    })),
    flows: series.flatMap(({ flow }) => flow ?? []).sort(),
    metrics: [...metrics.values()].sort((a, b) => a.metric.localeCompare(b.metric)),
    categoriesOf: (metric) =>
      series.flatMap(
        ({ total }) =>
          findByMetric([...total.metrics, ...total.feedback], metric)?.categories?.map(
            ({ category }) => category,
          ) ?? [],
      ),
    isPending,
  };
}

export function useDimensions(): string[] {
  return useApi('GET /api/v1/dimensions', {}, { staleTime: 60_000 }).data?.dimensions ?? [];
}

export function useCatalogue(): UseQueryResult<ResponseOf<'GET /api/v1/metrics'>> {
  return useApi('GET /api/v1/metrics', {}, { staleTime: 60_000 });
}

/** Finds the metric behind a score's key. Until the catalogue has loaded, it finds none. */
export function useMetricFinder(): (key: string) => MetricDescription | undefined {
  const { data } = useCatalogue();
  return (key) => metricOfKey(data?.metrics ?? [], key);
}
