import { type ReactNode, useEffect, useRef } from 'react';
import { useView } from '../lib/view.js';

/** Keeps what is typed in the URL's `q`. */
export function SearchBox({ label }: { label: string }): ReactNode {
  const [view, setView] = useView();
  const input = useRef<HTMLInputElement>(null);
  // The URL lags behind typing, so it is followed only when something else has changed it.
  useEffect(() => {
    if (input.current && input.current !== document.activeElement) input.current.value = view.q ?? '';
  }, [view.q]);
  return (
    <input
      ref={input}
      type="search"
      aria-label={label}
      placeholder={label}
      defaultValue={view.q}
      onChange={(event) => setView({ q: event.target.value })}
    />
  );
}
