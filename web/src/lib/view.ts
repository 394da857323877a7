import { useNavigate, useSearch } from '@tanstack/react-router';

/** A page's state, as the query of its URL. It stays text: read as JSON, the id `12e4` would become a number. */
export type View = Record<string, string | undefined>;

/** `where` repeats in the URL. In a view it has one condition on each line. */
export function conditionsOf({ where }: View): string[] {
  return where?.split('\n').filter(Boolean) ?? [];
}

export function parseView(query: string): View {
  const params = new URLSearchParams(query);
  const values = [...params, ['where', params.getAll('where').join('\n')] as const];
  return Object.fromEntries(values.filter(([, value]) => value !== ''));
}

export function stringifyView(view: View): string {
  const given = Object.entries(view).flatMap(([name, value]) =>
    (name === 'where' ? conditionsOf(view) : value ? [value] : []).map((each) => [name, each]),
  );
  return given.length > 0 ? `?${new URLSearchParams(given).toString()}` : '';
}

/** A change replaces the entry in the history, so that Back leaves the page. An empty value removes its key. */
export function useView(): [View, (change: View) => void] {
  const view: View = useSearch({ strict: false });
  const navigate = useNavigate();
  const change = (values: View): void =>
    void navigate({
      to: '.',
      search: (old: View) => parseView(stringifyView({ ...old, ...values })),
      replace: true,
      resetScroll: false,
    });
  return [view, change];
}

/** A value of the URL that must be one of these. The first is the default. */
export function oneOf<T extends string>(value: string | undefined, choices: readonly [T, ...T[]]): T {
  return choices.find((choice) => choice === value) ?? choices[0];
}

export function wholeNumber(value: string | undefined): number | undefined {
  return value && /^\d{1,9}$/.test(value) ? Number(value) : undefined;
}
