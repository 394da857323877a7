import { type ReactNode, useMemo } from 'react';
import { groupableOf } from '../../../../../functions/src/core/runs/grouping.js';
import type { Run, RunRow } from '../../../../../functions/src/core/runs/run.js';
import { useApi } from '../../../api/hooks.js';
import { Loaded } from '../../../components/feedback.js';
import { Select } from '../../../components/form.js';
import { Section } from '../../../components/page.js';
import { useView } from '../../../lib/view.js';
import { GroupOrder, Groups } from '../../explore/groups.js';
import { showRows } from './row-table.js';

const ROWS_LOOKED_AT = 500;
const MAX_CHOICES = 100;

export function RunBreakdown({ run, rows }: { run: Run; rows: RunRow[] }): ReactNode {
  const [{ by = '', rank }, setView] = useView();
  const columns = useMemo(
    () => [...new Set(rows.slice(0, ROWS_LOOKED_AT).flatMap((row) => Object.keys(groupableOf(row))))],
    [rows],
  );
  const query = useApi(
    'GET /api/v1/runs/:runId/breakdown',
    { params: { runId: run.id }, query: { by, sort: rank } },
    { enabled: by !== '', refetchOnWindowFocus: false },
  );
  function open(key: string | null): void {
    setView({ group: JSON.stringify(key), show: undefined, q: undefined });
    showRows();
  }
  const choices = (
    <>
      {by && <GroupOrder breakdown={query.data} value={rank} onChange={(rank) => setView({ rank })} />}
      <Select
        label="Break down by"
        none="Choose a column…"
        value={by}
        options={columns.slice(0, MAX_CHOICES)}
        onChange={(by) => setView({ by, group: undefined })}
      />
    </>
  );
  return (
    <Section title="Breakdown" aside={choices}>
      {by && (
        <Loaded query={query}>
          {(breakdown) => (
            <Groups
              breakdown={breakdown}
              noun="row"
              opener={(key, name) => (
                <button className="opener" onClick={() => open(key)}>
                  {name}
                </button>
              )}
            />
          )}
        </Loaded>
      )}
    </Section>
  );
}
