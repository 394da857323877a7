import { oneOf } from '../lib/view.js';

export const THEMES = ['system', 'light', 'dark'] as const;
export type Theme = (typeof THEMES)[number];

const SAVED = 'tracegrade.theme';

export function savedTheme(): Theme {
  return oneOf(localStorage.getItem(SAVED) ?? undefined, THEMES);
}

export function applyTheme(theme: Theme): void {
  localStorage.setItem(SAVED, theme);
  document.documentElement.dataset.theme = theme;
}
