import type { ReactNode } from 'react';
import { OTHER } from '../../../../functions/src/core/scores/bounded-names.js';
import { useCanWrite } from '../../api/caller.js';
import { useApi } from '../../api/hooks.js';
import { useMetricFinder, useProduction } from '../../api/queries.js';
import { Notice, Spinner } from '../../components/feedback.js';
import { Select, Switch } from '../../components/form.js';
import { Page } from '../../components/page.js';
import { oneOf, useView } from '../../lib/view.js';
import { OVERALL } from '../../reviews/choices.js';
import { Agreement } from './agreement.js';
import { CanTrust } from './can-trust.js';
import { Queue } from './queue.js';
import { SaveDataset } from './save-dataset.js';
import './review.css';

export function ReviewPage(): ReactNode {
  const [view, setView] = useView();
  const { flows, metrics, isPending } = useProduction();
  const findMetric = useMetricFinder();
  const catalogue = useApi('GET /api/v1/metrics', {});
  const canWrite = useCanWrite();
  const tab = oneOf(view.tab, canWrite ? ['queue', 'agreement'] : ['agreement', 'queue']);
  // No case has a score of the name under which those past the bound on names are counted.
  const names = metrics
    .filter(({ metric, scored }) => scored > 0 && !metric.endsWith(`/${OTHER}`))
    .map(({ metric }) => metric);
  // A judge is what most needs checking.
  const metric =
    view.metric ?? names.find((name) => findMetric(name)?.uses.includes('judge')) ?? names[0] ?? OVERALL;
  const { flow } = view;
  const kind = metrics.find((each) => each.metric === metric)?.kind;
  const numeric = kind === undefined || kind === 'number';
  const actions = (
    <>
      <Select
        label="Metric"
        value={metric}
        options={names.includes(OVERALL) ? names : [...names, [OVERALL, 'Overall quality']]}
        onChange={(metric) => setView({ metric, threshold: undefined })}
      />
      <Select
        label="Flow"
        none="All flows"
        value={flow}
        options={flows}
        onChange={(flow) => setView({ flow })}
      />
      {tab === 'agreement' && <SaveDataset metric={metric} flow={flow} />}
    </>
  );
  const content = (): ReactNode => {
    if (isPending || catalogue.isPending) return <Spinner />;
    if (tab === 'agreement') return <Agreement key={metric} metric={metric} flow={flow} numeric={numeric} />;
    if (!canWrite) return <Notice>Reviewing needs the role write. The project's owner grants it.</Notice>;
    return <Queue metric={metric} isMetric={metric !== OVERALL || names.includes(OVERALL)} />;
  };
  return (
    <Page
      title="Review"
      summary="Score a random sample yourself, and see how far a metric agrees with you."
      actions={actions}
    >
      {names.includes(metric) && <CanTrust key={tab} metric={metric} />}
      <Switch
        look="tabs"
        label="Part"
        value={tab}
        options={[
          ['queue', 'Queue'],
          ['agreement', 'Agreement'],
        ]}
        onChange={(tab) => setView({ tab })}
      />
      {content()}
    </Page>
  );
}
