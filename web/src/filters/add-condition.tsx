import { type ReactNode, useState } from 'react';
import { formatCondition, type Operator, OPERATORS } from '../../../functions/src/core/filters/condition.js';
import { useDimensions, useProduction } from '../api/queries.js';
import { Field, Form, SelectField, Suggestions } from '../components/form.js';
import { textOf } from '../lib/forms.js';
import { useView } from '../lib/view.js';
import { withCondition } from './filter.js';

const FIELDS = [
  ['model', 'Model'],
  ['cost', 'Cost, in dollars'],
  ['latencyMs', 'Latency, in ms'],
] as const;

export function AddCondition({ onDone }: { onDone: () => void }): ReactNode {
  const [view, setView] = useView();
  const { metrics, feedback, categoriesOf } = useProduction();
  const scores = [...metrics, ...feedback];
  const names = [...useDimensions(), ...scores.map(({ metric }) => metric)];
  const [name = names[0] ?? 'model', setName] = useState<string>();
  const [operator, setOperator] = useState<Operator>('=');
  const isBoolean = scores.find(({ metric }) => metric === name)?.kind === 'boolean';
  const add = (form: FormData): void => {
    setView({
      where: withCondition(view, formatCondition({ name, operator, value: textOf(form, 'value') })).where,
    });
    onDone();
  };
  return (
    <Form onSubmit={add}>
      <div className="condition">
        <SelectField label="Name" value={name} options={[...names, ...FIELDS]} onChange={setName} />
        <SelectField
          label="Operator"
          value={operator}
          options={OPERATORS}
          onChange={(value) => setOperator(value as Operator)}
        />
        <Field label="Value">
          <input name="value" list="condition-values" autoComplete="off" required={!/^!?=$/.test(operator)} />
        </Field>
      </div>
      <Suggestions id="condition-values" values={isBoolean ? ['true', 'false'] : categoriesOf(name)} />
      <p className="muted small">With = and an empty value, it finds the cases that have none.</p>
      <div>
        <button className="button primary">Add</button>
      </div>
    </Form>
  );
}
