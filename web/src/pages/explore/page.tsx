import { Link } from '@tanstack/react-router';
import type { ReactNode } from 'react';
import { useApi } from '../../api/hooks.js';
import { Empty, Loaded } from '../../components/feedback.js';
import { Switch } from '../../components/form.js';
import { Page } from '../../components/page.js';
import { Refresh } from '../../components/refresh.js';
import { ExportScores } from '../../filters/export-scores.js';
import { filterOf, filterViewOf, withValue } from '../../filters/filter.js';
import { Filters } from '../../filters/filters.js';
import { useView, type View } from '../../lib/view.js';
import { GroupOrder, Groups } from './groups.js';

const FIELDS = { model: 'Model', release: 'Release', flow: 'Flow', userId: 'User', sessionId: 'Session' };

export function BreakdownPage(): ReactNode {
  const [view, setView] = useView();
  const declared = useApi('GET /api/v1/dimensions', {}, { staleTime: 60_000 });
  const dimensions = declared.data?.dimensions ?? [];
  const by = view.by ?? dimensions[0] ?? 'model';
  const { q, ...filter } = filterOf(view);
  const query = useApi(
    'GET /api/v1/breakdown',
    { query: { ...filter, by, sort: view.sort } },
    // It reads every case of the range, so it is asked again only on request.
    { enabled: !declared.isPending, refetchOnWindowFocus: false },
  );
  const sort = query.data?.sort;
  const tracesOf = (key: string | null): View => ({
    ...withValue({ origin: 'production', ...filterViewOf(view), q: undefined }, by, key),
    sort: sort === 'errors' || sort === 'cases' ? undefined : sort,
  });
  const actions = (
    <>
      <ExportScores filter={filter} />
      <Refresh readAt={query.dataUpdatedAt} />
    </>
  );
  return (
    <Page
      title="Breakdown"
      summary="Production's stored cases by group, the worst first. A row opens its traces."
      actions={actions}
    >
      <Switch
        look="tabs"
        label="Group by"
        value={by}
        options={[...dimensions, ...Object.entries(FIELDS)]}
        onChange={(by) => setView({ by })}
      />
      <Filters>
        <GroupOrder breakdown={query.data} value={view.sort} onChange={(sort) => setView({ sort })} />
      </Filters>
      <Loaded query={query}>
        {(breakdown) =>
          breakdown.groups.length === 0 ? (
            <Empty title="No production cases match">
              <p>{breakdown.warnings[0] ?? 'Remove a filter to see more, or send some traces.'}</p>
            </Empty>
          ) : (
            <Groups
              breakdown={breakdown}
              noun="case"
              opener={(key, name) => (
                <Link to="/traces" search={tracesOf(key)} className="opener">
                  {name}
                </Link>
              )}
            />
          )
        }
      </Loaded>
      {declared.data && dimensions.length === 0 && (
        <p className="muted small">
          To group by something of your own, name it in the config:{' '}
          <code>{"dimensions: { tenant: 'app.tenant' }"}</code>
        </p>
      )}
    </Page>
  );
}
