import { useNavigate } from '@tanstack/react-router';
import type { ReactNode } from 'react';
import type { Excerpt } from '../../../../functions/src/core/filters/text-search.js';
import { TRACE_ID_PATTERN } from '../../../../functions/src/core/support/field-limits.js';
import { Form } from '../../components/form.js';
import { textOf } from '../../lib/forms.js';
import { useView } from '../../lib/view.js';

/** A search reads many blocks, so it starts on Enter and not with each letter. A trace's id opens that trace. */
export function Search(): ReactNode {
  const [view, setView] = useView();
  const navigate = useNavigate();
  function search(form: FormData): void {
    const q = textOf(form, 'q');
    if (q && new RegExp(`^${TRACE_ID_PATTERN}$`).test(q))
      void navigate({ to: '/traces/$traceId', params: { traceId: q } });
    else setView({ q });
  }
  return (
    <Form className="row trace-search" onSubmit={search}>
      <input
        key={view.q}
        className="grow"
        type="search"
        name="q"
        maxLength={500}
        aria-label="Search inputs and outputs, or open a trace by its id"
        placeholder="Text in an input or output, or a trace id"
        defaultValue={view.q}
        onChange={({ target }) => target.value === '' && setView({ q: undefined })}
      />
      <button className="button">Search</button>
    </Form>
  );
}

export function Marked({ excerpt: { before, match, after } }: { excerpt: Excerpt }): ReactNode {
  return (
    <span className="two-lines">
      {before}
      <mark>{match}</mark>
      {after}
    </span>
  );
}
