import type { MetricDescription } from '../../../functions/src/metrics/description.js';
import { belongsTo } from '../../../functions/src/stats/metric-names.js';
import { useApi } from './hooks.js';

/** Finds the metric behind a score's key. Until the catalogue has loaded, it finds none. */
export function useMetricFinder(): (key: string) => MetricDescription | undefined {
  const { data } = useApi('GET /api/v1/metrics', {}, { staleTime: 60_000 });
  return (key) => data?.metrics.find(({ name }) => belongsTo(key, name));
}
