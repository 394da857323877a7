import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { ROOT } from '../support/cli.js';

export const PAGES = [
  'README.md',
  ...readdirSync(join(ROOT, 'docs'))
    .filter((name) => name.endsWith('.md'))
    .map((name) => `docs/${name}`),
];

export const read = (page: string) => readFileSync(join(ROOT, page), 'utf8');

export function blocksOf(page: string, language: string) {
  return [...read(page).matchAll(/^```(\w*)\n([^]*?)^```/gm)]
    .filter((match) => match[1] === language)
    .map((match) => match[2]);
}
