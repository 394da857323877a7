import { type ReactNode, useState } from 'react';
import type { Pairwise as Answer } from '../../../../functions/src/core/comparisons/pairwise/judge.js';
import { client } from '../../api/client.js';
import { useTask } from '../../api/hooks.js';
import { Badge, Failure, Notice, Spinner, type Tone, Warnings } from '../../components/feedback.js';
import { Field, Form } from '../../components/form.js';
import { Section } from '../../components/page.js';
import { Items } from '../../content/value.js';
import { textOf } from '../../lib/forms.js';

/** So many are judged well within the minute that a request has. */
const STEP = 50;
const MAX_PAIRS = 500;

const TONES: Record<Answer['verdict'], Tone> = { better: 'good', worse: 'bad', unclear: 'neutral' };
const OUTCOMES: Partial<Record<Answer['rows'][number]['outcome'], [Tone, string]>> = {
  baseline: ['bad', 'the baseline won'],
  candidate: ['good', 'the candidate won'],
  flipped: ['warn', 'changed with the order'],
  tie: ['neutral', 'a tie'],
  errored: ['warn', 'no verdict'],
};

export function Pairwise(runs: { baseline: string; candidate: string }): ReactNode {
  const [answer, setAnswer] = useState<Answer>();
  const judge = useTask(
    (asked: { criterion?: string; limit: number }) =>
      client.request('POST /api/v1/compare/pairwise', { body: { ...runs, ...asked } }),
    setAnswer,
  );
  const listed = Object.keys(OUTCOMES).flatMap(
    (outcome) => answer?.rows.filter((row) => row.outcome === outcome) ?? [],
  );
  return (
    <Section title="Which is better?" aside="The judge is asked twice for each row, once in each order.">
      <Form
        className="pairwise-question"
        onSubmit={(form) => judge.mutate({ criterion: textOf(form, 'criterion'), limit: STEP })}
      >
        <Field label="What makes an answer better">
          <input
            name="criterion"
            maxLength={5000}
            placeholder="It does what the input asks, exactly and correctly."
          />
        </Field>
        <button className="button" disabled={judge.isPending}>
          Judge up to {STEP} rows
        </button>
      </Form>
      <Failure error={judge.error} />
      {judge.isPending && <Spinner />}
      {answer && !judge.isPending && (
        <>
          <Notice
            tone={TONES[answer.verdict]}
            action={
              answer.rows.length < Math.min(answer.pairs, MAX_PAIRS) && (
                <button
                  className="link"
                  onClick={() =>
                    judge.mutate({ criterion: answer.criterion, limit: answer.rows.length + STEP })
                  }
                >
                  Judge {Math.min(STEP, answer.pairs - answer.rows.length)} more
                </button>
              )
            }
          >
            {answer.summary}
          </Notice>
          <Warnings warnings={answer.warnings} />
          {listed.length > 0 && (
            <details>
              <summary>The judge's reasons</summary>
              <Items items={listed}>
                {({ id, outcome, reason }) => (
                  <div className="block stack tight">
                    <p className="row">
                      <span className="mono">{id}</span>{' '}
                      <Badge tone={OUTCOMES[outcome]?.[0]}>{OUTCOMES[outcome]?.[1]}</Badge>
                    </p>
                    <p className="reason">{reason}</p>
                  </div>
                )}
              </Items>
            </details>
          )}
        </>
      )}
    </Section>
  );
}
