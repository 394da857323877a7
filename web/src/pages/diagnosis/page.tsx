import type { ReactNode } from 'react';
import type { Diagnosis } from '../../../../functions/src/core/diagnosis/diagnosis.js';
import { plural } from '../../../../functions/src/core/support/text.js';
import { useApi } from '../../api/hooks.js';
import { Empty, Loaded, Notice, type Tone, Warnings } from '../../components/feedback.js';
import { Page, Section } from '../../components/page.js';
import { Refresh } from '../../components/refresh.js';
import { Sentence } from '../../content/sentence.js';
import { filterOf } from '../../filters/filter.js';
import { useView } from '../../lib/view.js';
import { Failures } from './failures.js';
import { FindingCard } from './finding.js';
import { Question } from './question.js';
import './diagnosis.css';

const TONES: Record<Diagnosis['verdict'], Tone> = {
  worse: 'bad',
  better: 'good',
  'no-clear-change': 'neutral',
  'too-few': 'neutral',
};

function Answer({ diagnosis }: { diagnosis: Diagnosis }): ReactNode {
  const { verdict, summary, conclusion, baseline, candidate, findings, otherChanges, failures, warnings } =
    diagnosis;
  return (
    <>
      <Notice tone={TONES[verdict]}>
        <strong>
          <Sentence text={summary} />
        </strong>
        {conclusion && <p>{conclusion}</p>}
        {baseline && candidate && verdict !== 'too-few' && (
          <p className="muted small">
            The baseline has {plural(baseline.cases, 'case')}, and the candidate{' '}
            {plural(candidate.cases, 'case')}.
          </p>
        )}
      </Notice>
      <Warnings warnings={warnings} />
      {findings.length > 0 && (
        <Section
          title="Findings"
          aside="Each goes with the change. Its examples show whether it is the cause."
        >
          {findings.map((finding, at) => (
            <FindingCard key={finding.text} finding={finding} isFirst={at === 0} />
          ))}
        </Section>
      )}
      {otherChanges.length > 0 && (
        <Section title="Changed too, and not blamed">
          <ul className="card divided">
            {otherChanges.map(({ text }) => (
              <li key={text}>
                <Sentence text={text} />
              </li>
            ))}
          </ul>
        </Section>
      )}
      {failures.length > 0 && (
        <Section title="Errors" aside="By step and message, with ids and numbers masked.">
          <Failures failures={failures} hasSides={baseline !== undefined} />
        </Section>
      )}
    </>
  );
}

export function DiagnosisPage(): ReactNode {
  const [view] = useView();
  const { metric, baseline, candidate, since, baselineRun, candidateRun } = view;
  const { q, ...filter } = filterOf(view);
  const isAsked = metric !== undefined && (baseline === undefined) === (candidate === undefined);
  const query = useApi(
    'GET /api/v1/diagnosis',
    { query: { ...filter, metric: metric ?? '', baseline, candidate, since, baselineRun, candidateRun } },
    // It reads every case of the range, so it is asked again only on request.
    { enabled: isAsked, refetchOnWindowFocus: false, staleTime: 60_000 },
  );
  return (
    <Page
      title="Diagnosis"
      summary="Why a score changed: a step that broke, a group that got worse, or a change in who is asking."
      actions={isAsked && <Refresh readAt={query.dataUpdatedAt} />}
    >
      <Question />
      {isAsked ? (
        <Loaded query={query}>{(diagnosis) => <Answer diagnosis={diagnosis} />}</Loaded>
      ) : (
        <Empty title={metric === undefined ? 'Choose a metric' : 'Choose the other release too'}>
          <p>With no releases and no time, Tracegrade finds when the change began.</p>
        </Empty>
      )}
    </Page>
  );
}
