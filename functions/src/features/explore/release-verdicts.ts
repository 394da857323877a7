// Rollups cannot tell which cases are turns of one session, so their intervals may be too narrow. Where those would give
// a verdict on a release whose cases are in sessions, the case index has the last word.
import type { Aggregate } from '../../core/scores/aggregate.js';
import type { Services } from '../../platform/services.js';
import { withChanges } from '../rollups/releases.js';
import type { Series } from '../rollups/series.js';
import { breakDownTraces } from './trace-breakdown.js';

/** The Overview asks every minute. A sample of this many gives intervals that are still narrow, and no less honest. */
const MAX_CASES = 200_000;

export async function withVerdicts(
  services: Services,
  releases: Series[],
  range: { flow: string; from: number; to: number },
  directionOf: Parameters<typeof withChanges>[1],
): Promise<Series[]> {
  const plain = withChanges(releases, directionOf);
  const hasSessions = releases.some(({ total }) => total.inSessions > 0);
  if (!hasSessions || plain.every(({ changes }) => changes.length === 0)) return plain;

  const { groups } = await breakDownTraces(
    services,
    { ...range, by: 'release', sort: 'cases', limit: 1000 },
    MAX_CASES,
  );
  const allowingForSessions = ({ release, total }: Series, aggregate: Aggregate): Aggregate => {
    const isOfSessions = services.config.catalogue.findByKey(aggregate.metric)?.per === 'session';
    if (total.inSessions <= 0 || isOfSessions) return aggregate;
    const { metrics = [] } = groups.find(({ key }) => key === release) ?? {};
    const { interval, mean } =
      metrics.find(({ metric, source }) => !source && metric === aggregate.metric) ?? {};
    // Once a release's traces have expired, nothing says how alike its cases were, and it gets no verdict.
    if (!interval || typeof mean !== 'number' || aggregate.mean === null)
      return { ...aggregate, interval: null };
    // The index may have only some of the cases, and the interval must hold the mean that is shown, which is that of all.
    return {
      ...aggregate,
      interval: [Math.min(interval[0], aggregate.mean), Math.max(interval[1], aggregate.mean)],
    };
  };
  return withChanges(
    releases.map((series) => ({
      ...series,
      allowsForSessions: true,
      total: {
        ...series.total,
        metrics: series.total.metrics.map((each) => allowingForSessions(series, each)),
      },
    })),
    directionOf,
  );
}
