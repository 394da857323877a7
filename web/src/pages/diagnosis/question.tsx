import { Link } from '@tanstack/react-router';
import type { ReactNode } from 'react';
import { useApi } from '../../api/hooks.js';
import { useProduction } from '../../api/queries.js';
import { Field, type Option, SelectField } from '../../components/form.js';
import { FilterChips } from '../../filters/filters.js';
import { fromLocalInput, toLocalInput } from '../../lib/format.js';
import { useView } from '../../lib/view.js';

const OWN: Option[] = [
  ['errors', 'Errors'],
  ['latencyMs', 'Latency'],
  ['cost', 'Cost'],
];

function OfRuns({ baseline, candidate }: { baseline: string; candidate: string }): ReactNode {
  const [view, setView] = useView();
  const { data } = useApi('GET /api/v1/runs/:runId', { params: { runId: candidate } });
  return (
    <div className="grid narrow">
      <SelectField
        label="Metric"
        none="Choose…"
        hint={
          <Link to="/compare" search={{ baseline, candidate }}>
            Compare the two runs row by row
          </Link>
        }
        value={view.metric}
        options={[...(data?.aggregates.map(({ metric }) => metric) ?? []), ...OWN]}
        onChange={(metric) => setView({ metric })}
      />
    </div>
  );
}

function OfProduction(): ReactNode {
  const [{ metric, flow, baseline, candidate, since }, setView] = useView();
  const { flows, metrics, feedback } = useProduction();
  const split = useApi(
    'GET /api/v1/series',
    { query: { flow, period: 'day', split: 'release' } },
    { staleTime: 60_000 },
  );
  const releases = split.data?.series.flatMap(({ release }) => release ?? []).reverse() ?? [];
  const scores = [...metrics, ...feedback].filter(({ mean, passRate }) => mean !== null || passRate);
  return (
    <>
      <div className="grid diagnosis-question">
        <SelectField
          label="Metric"
          none="Choose…"
          value={metric}
          options={[...scores.map((each) => each.metric), ...OWN]}
          onChange={(metric) => setView({ metric })}
        />
        <SelectField
          label="Flow"
          none="All flows"
          value={flow}
          options={flows}
          onChange={(flow) => setView({ flow })}
        />
        <SelectField
          label="Baseline release"
          none="Any"
          value={baseline}
          options={releases}
          onChange={(baseline) => setView({ baseline, since: undefined })}
        />
        <SelectField
          label="Candidate release"
          none="Any"
          value={candidate}
          options={releases}
          onChange={(candidate) => setView({ candidate, since: undefined })}
        />
        <Field label="Or before and after">
          <input
            type="datetime-local"
            max="9999-12-31T00:00"
            key={baseline ?? candidate}
            defaultValue={toLocalInput(since)}
            onChange={({ target }) =>
              setView({ since: fromLocalInput(target.value), baseline: undefined, candidate: undefined })
            }
          />
        </Field>
      </div>
      <FilterChips />
    </>
  );
}

export function Question(): ReactNode {
  const [{ baselineRun, candidateRun }] = useView();
  return baselineRun && candidateRun ? (
    <OfRuns baseline={baselineRun} candidate={candidateRun} />
  ) : (
    <OfProduction />
  );
}
