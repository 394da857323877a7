import type { ReactNode } from 'react';
import { Field, Form } from '../components/form.js';
import { fromLocalInput, toLocalInput } from '../lib/format.js';
import { textOf } from '../lib/forms.js';
import { useView } from '../lib/view.js';
import { TEXTS, TIMES } from './filter.js';

export function MoreFilters({ onDone }: { onDone: () => void }): ReactNode {
  const [view, setView] = useView();
  const apply = (form: FormData): void => {
    const timeOf = (name: string): string | undefined => fromLocalInput(textOf(form, name));
    setView({
      ...Object.fromEntries(Object.keys(TEXTS).map((name) => [name, textOf(form, name)])),
      from: timeOf('from'),
      to: timeOf('to'),
    });
    onDone();
  };
  return (
    <Form onSubmit={apply}>
      <div className="grid narrow">
        {Object.entries(TEXTS).map(([name, label]) => (
          <Field key={name} label={label}>
            <input name={name} defaultValue={view[name]} />
          </Field>
        ))}
        {Object.entries(TIMES).map(([name, label]) => (
          <Field key={name} label={label} hint={`In ${Intl.DateTimeFormat().resolvedOptions().timeZone}`}>
            <input
              name={name}
              type="datetime-local"
              max="9999-12-31T00:00"
              defaultValue={toLocalInput(view[name])}
            />
          </Field>
        ))}
      </div>
      <div>
        <button className="button primary">Apply</button>
      </div>
    </Form>
  );
}
