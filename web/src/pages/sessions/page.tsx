import { Link } from '@tanstack/react-router';
import type { ReactNode } from 'react';
import { plural } from '../../../../functions/src/core/support/text.js';
import type { ResponseOf } from '../../../../sdk/client.js';
import { client } from '../../api/client.js';
import { usePages } from '../../api/hooks.js';
import { useProduction } from '../../api/queries.js';
import { Badge, Empty, Loaded, LoadMore, Warnings } from '../../components/feedback.js';
import { Select } from '../../components/form.js';
import { Page } from '../../components/page.js';
import { Refresh } from '../../components/refresh.js';
import { type Column, Table } from '../../components/table.js';
import { Snippet } from '../../content/value.js';
import { filterOf, listViewOf, worstFirstOptions } from '../../filters/filter.js';
import { Filters } from '../../filters/filters.js';
import { formatCount, formatTime } from '../../lib/format.js';
import { useView, type View } from '../../lib/view.js';
import { Cost } from '../../scores/cost.js';
import { ScoreBadges } from '../../scores/score.js';

type Listed = ResponseOf<'GET /api/v1/sessions'>['sessions'][number];

function columnsOf(list: View): Column<Listed>[] {
  return [
    {
      header: 'Session',
      width: 200,
      cell: ({ sessionId, end }) => (
        <>
          <Link to="/sessions/chat" search={{ ...list, id: sessionId }} className="opener truncate">
            {sessionId}
          </Link>
          <span className="muted small truncate">{formatTime(end)}</span>
        </>
      ),
    },
    {
      header: 'Opening',
      onCard: 'bare',
      cell: ({ opening, flow, userId }) => (
        <>
          <Snippet value={opening} />
          <span className="muted small truncate">{[flow, userId ?? []].flat().join(' · ')}</span>
        </>
      ),
    },
    {
      header: 'Scores',
      width: 320,
      onCard: 'bare',
      cell: ({ scores, errors, failing, feedback }) => (
        <span className="row tight">
          <ScoreBadges scores={scores} first={list.sort ?? list.failing} />
          {errors > 0 && <Badge tone="bad">{plural(errors, 'error')}</Badge>}
          {failing > 0 && <Badge tone="warn">{plural(failing, 'failing turn')}</Badge>}
          {feedback > 0 && <Badge tone="info">feedback</Badge>}
        </span>
      ),
    },
    { header: 'Turns', width: 72, numeric: true, onCard: 'half', cell: ({ turns }) => formatCount(turns) },
    {
      header: 'Cost',
      width: 112,
      numeric: true,
      onCard: 'half',
      cell: (session) => <Cost total={session} />,
    },
  ];
}

export function SessionsPage(): ReactNode {
  const [view, setView] = useView();
  const { sort } = view;
  const { q, origin, ...filter } = filterOf(view);
  const { metrics, feedback } = useProduction();
  const pages = usePages(['sessions', filter, sort], (cursor) =>
    client.request('GET /api/v1/sessions', { query: { ...filter, sort, cursor } }),
  );
  const sessions = pages.data?.pages.flatMap((page) => page.sessions) ?? [];
  return (
    <Page
      title="Sessions"
      summary="Conversations in production. One matches a filter if it, or any of its turns, does."
      actions={<Refresh readAt={pages.dataUpdatedAt} />}
    >
      <Filters>
        <Select
          label="Order"
          none="Newest first"
          value={sort}
          options={[
            ...worstFirstOptions([...metrics, ...feedback]),
            ['turns', 'Longest first'],
            ['cost', 'Most costly first'],
          ]}
          onChange={(sort) => setView({ sort })}
        />
      </Filters>
      <Loaded query={pages}>
        {({ pages: [first] }) => (
          <>
            <Warnings warnings={first?.warnings ?? []} />
            {sessions.length > 0 ? (
              <>
                <Table
                  cards
                  label="Sessions"
                  rows={sessions}
                  columns={columnsOf(listViewOf(view))}
                  keyOf={({ sessionId }) => sessionId}
                />
                <LoadMore
                  pages={pages}
                  shown={plural(sessions.length, 'session')}
                  total={first && formatCount(first.total)}
                  label={sort && 'Load more'}
                />
              </>
            ) : (
              <Empty title={Object.keys(filter).length > 0 ? 'No sessions match' : 'No sessions yet'}>
                <p>
                  A session is made of the traces that carry one session id, such as the attribute{' '}
                  <code>session.id</code>. A monitor with <code>per: &apos;session&apos;</code> scores each as
                  a whole.
                </p>
              </Empty>
            )}
          </>
        )}
      </Loaded>
    </Page>
  );
}
