import { Navigate } from '@tanstack/react-router';
import type { ReactNode } from 'react';
import { plural } from '../../../../functions/src/core/support/text.js';
import type { ResponseOf } from '../../../../sdk/client.js';
import { client } from '../../api/client.js';
import { useApi, usePages } from '../../api/hooks.js';
import { useCatalogue, useMetricFinder, useProduction } from '../../api/queries.js';
import { Empty, Loaded, LoadMore, Warnings } from '../../components/feedback.js';
import { FirstTrace } from '../../components/first-trace.js';
import { Select } from '../../components/form.js';
import { Page } from '../../components/page.js';
import { Refresh } from '../../components/refresh.js';
import { Table } from '../../components/table.js';
import { filterOf, listViewOf, sortOf, worstFirstOptions } from '../../filters/filter.js';
import { Filters } from '../../filters/filters.js';
import { formatCount, formatTime } from '../../lib/format.js';
import { conditionsOf, useView } from '../../lib/view.js';
import { columnsOf, type Listed } from './columns.js';
import { ListActions } from './list-actions.js';
import { Search } from './search.js';
import './traces.css';

type ListPage = ResponseOf<'GET /api/v1/traces'>;

function OriginAndOrder(): ReactNode {
  const [view, setView] = useView();
  const { metrics, feedback } = useProduction();
  return (
    <>
      <Select
        label="Origin"
        none="Any origin"
        value={view.origin}
        options={[
          ['production', 'Production'],
          ['run', 'Runs'],
          ['evaluator', 'Evaluators'],
        ]}
        onChange={(origin) => setView({ origin })}
      />
      <Select
        label="Order"
        none="Newest first"
        value={sortOf(view)}
        options={[
          ...worstFirstOptions([...metrics, ...feedback]),
          ['cost', 'Most costly first'],
          ['latencyMs', 'Slowest first'],
        ]}
        onChange={(sort) => setView({ sort, worst: undefined })}
      />
    </>
  );
}

/** How far a search has read. */
function describeSearch(pages: ListPage[], byTime: boolean): string {
  const traces = pages.reduce((sum, { searched }) => sum + (searched?.traces ?? 0), 0);
  if (!pages.at(-1)?.nextCursor) return `Searched all ${plural(traces, 'trace')}.`;
  const until = pages.findLast(({ searched }) => searched?.until)?.searched?.until;
  return `Searched ${plural(traces, 'trace')} so far${until && byTime ? `, back to ${formatTime(until)}` : ''}.`;
}

/** Charts and tables link here for every metric, and one that scores sessions has its evidence on their page. */
export function TracesPage(): ReactNode {
  const [view] = useView();
  const findMetric = useMetricFinder();
  const { isPending } = useCatalogue();
  const names = [sortOf(view), view.failing, ...conditionsOf(view).map((each) => each.split(/[=<>!]/)[0])];
  if (isPending && names.some(Boolean)) return null;
  const isOfSessions = names.some((name) => name && findMetric(name.trim())?.per === 'session');
  return isOfSessions ? (
    <Navigate to="/sessions" search={{ ...view, origin: undefined }} replace />
  ) : (
    <TraceList />
  );
}

function TraceList(): ReactNode {
  const [view] = useView();
  const sort = sortOf(view);
  const filter = filterOf(view);
  const filtered = Object.keys(filter).length > 0;
  const pages = usePages(
    ['traces', filter, sort],
    (cursor) => client.request('GET /api/v1/traces', { query: { ...filter, sort, cursor } }),
    ([first]) => !filtered && first?.traces.length === 0 && 3000,
  );
  const [first] = pages.data?.pages ?? [];
  // Counting reads the whole range, so the list does not wait for it, and a list that is whole needs none.
  const counted = useApi(
    'GET /api/v1/traces',
    { query: { ...filter, count: 'true', limit: 1 } },
    {
      enabled: filtered && !filter.q && !sort && first?.nextCursor !== undefined,
      refetchOnWindowFocus: false,
    },
  );
  const { total, exact } = (first?.total === undefined ? counted.data : first) ?? {};

  const traces = (pages.data?.pages ?? [])
    .flatMap((page) => page.traces)
    .map((trace): Listed => ({
      ...trace,
      caseRecord: trace.cases.find(({ spanId }) => spanId === trace.matching[0]),
    }));
  const matching =
    total === undefined || !first?.nextCursor
      ? !pages.hasNextPage &&
        `${plural(traces.length, 'trace')} ${traces.length === 1 ? 'matches' : 'match'}.`
      : `${exact ? '' : 'About '}${plural(total, 'trace')} match.`;
  return (
    <Page title="Traces" actions={<Refresh readAt={pages.dataUpdatedAt} />}>
      <Search />
      <Filters>
        <OriginAndOrder />
      </Filters>
      <Loaded query={pages}>
        {(data) => (
          <>
            <Warnings warnings={data.pages.flatMap(({ warnings = [] }) => warnings)} />
            {filtered && (
              <div className="row apart">
                <p className="muted" role="status">
                  {traces.length > 0 && matching} {first?.searched && describeSearch(data.pages, !sort)}
                </p>
                {traces.length > 0 && <ListActions view={view} />}
              </div>
            )}
            {traces.length > 0 ? (
              <Table
                cards
                label="Traces"
                rows={traces}
                columns={columnsOf(sort ?? filter.failing, listViewOf(view))}
                keyOf={({ traceId }) => traceId}
              />
            ) : filtered ? (
              <Empty title={pages.hasNextPage ? 'No traces match so far' : 'No traces match'}>
                <p>
                  Remove a filter to see more. Traces expire after a time, while the overview's figures stay.
                </p>
              </Empty>
            ) : (
              <FirstTrace />
            )}
            {(traces.length > 0 || pages.hasNextPage) && (
              <LoadMore
                pages={pages}
                shown={plural(traces.length, 'trace')}
                total={total === undefined ? undefined : formatCount(total)}
                label={first?.searched ? 'Search further' : sort && 'Load more'}
              />
            )}
          </>
        )}
      </Loaded>
    </Page>
  );
}
