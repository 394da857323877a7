import { useQuery } from '@tanstack/react-query';
import type { ReactNode } from 'react';
import { findScore } from '../../../../functions/src/core/scores/keys.js';
import { client } from '../../api/client.js';
import { Empty, Failure, Spinner } from '../../components/feedback.js';
import { Switch } from '../../components/form.js';
import { filterOf } from '../../filters/filter.js';
import { FilterChips } from '../../filters/filters.js';
import { store, useStored } from '../../lib/tab-storage.js';
import { oneOf, useView } from '../../lib/view.js';
import { ReviewerName, useReviewer } from '../../reviews/reviewer.js';
import { useLabels } from '../../reviews/use-labels.js';
import { listLabels } from './listed-labels.js';
import type { ReviewSample } from './sample.js';
import { SampleView } from './sample-view.js';

interface QueueProps {
  /** The name that the reviews get. */
  metric: string;
  /** False for the overall quality, which needs no metric to have scored a case. */
  isMetric: boolean;
}

const NONE_WAITING = {
  first: 'Production cases come here once the metric has scored them.',
  second: 'Cases come here once one other person has reviewed them, or the others are tied.',
};

export function Queue({ metric, isMetric }: QueueProps): ReactNode {
  const [view, setView] = useView();
  const opinion = oneOf(view.opinion, ['first', 'second']);
  const { reviewer, givenName } = useReviewer();
  const { q, origin, ...filter } = filterOf(view);
  const key = `sample ${JSON.stringify([metric, filter, opinion, reviewer])}`;
  const sample = useStored<ReviewSample>(key);
  const known = useLabels(metric);
  // Each answer is a new random draw, so one is asked for only while there is no sample.
  const draw = useQuery({
    queryKey: [key],
    enabled: sample === undefined && !known.isPending,
    gcTime: 0,
    async queryFn() {
      const query = {
        metric: isMetric ? metric : undefined,
        reviewMetric: metric,
        ...filter,
        opinion,
        by: givenName,
      };
      const { cases, truncated } = await client.request('GET /api/v1/reviews/queue', { query });
      // All of the sample's labels are offered from its first case on, so that none tells of the case in sight.
      const given = cases.map(({ scores }) => findScore(scores, metric)?.value);
      listLabels(
        metric,
        known.labels,
        given.filter((value) => typeof value === 'string'),
      );
      const drawn = cases.map(({ traceId, spanId }) => ({ traceId, spanId, draft: {} }));
      store(key, drawn.length > 0 ? ({ cases: drawn, position: 0 } satisfies ReviewSample) : undefined);
      return { truncated };
    },
  });
  const drawAgain = (): void => void draw.refetch();
  const content = (): ReactNode => {
    if (draw.isFetching) return <Spinner />;
    if (sample)
      return <SampleView key={key} storedAs={key} sample={sample} metric={metric} drawAgain={drawAgain} />;
    if (!draw.data) return !draw.error && <Spinner />;
    return (
      <Empty title="Nothing awaits a review">
        <p>{draw.data.truncated ? 'This draw found none, but another may.' : NONE_WAITING[opinion]}</p>
        <button className="button" onClick={drawAgain}>
          Draw again
        </button>
      </Empty>
    );
  };
  return (
    <>
      <div className="row apart">
        <Switch
          label="Cases"
          value={opinion}
          options={[
            ['first', 'Not yet reviewed'],
            ['second', 'Second opinion'],
          ]}
          onChange={(opinion) => setView({ opinion })}
        />
        <ReviewerName />
      </div>
      <FilterChips also={{ failing: 'Fails', has: 'Has' }} />
      <Failure error={draw.error} retry={drawAgain} />
      {content()}
    </>
  );
}
