import type { ReactNode } from 'react';
import { useView } from '../lib/view.js';

/** Keeps what is typed in the URL's `q`. */
export function SearchBox({ label }: { label: string }): ReactNode {
  const [view, setView] = useView();
  return (
    <input
      type="search"
      aria-label={label}
      placeholder={label}
      defaultValue={view.q}
      onChange={(event) => setView({ q: event.target.value })}
    />
  );
}
