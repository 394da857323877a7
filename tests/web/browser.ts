import { existsSync } from 'node:fs';
import { delimiter, join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import axe from 'axe-core';
import {
  type Browser,
  type BrowserContextOptions,
  chromium,
  type Locator,
  type Page,
  type Request,
} from 'playwright-core';
import { afterAll, beforeAll, describe, expect, onTestFinished } from 'vitest';

const NAMES = [
  // It is Chromium without its windows, and needs a third less of the processor.
  'chromium-headless-shell',
  'chromium',
  'chromium-browser',
  'google-chrome',
  'google-chrome-stable',
  'chrome',
  'chrome.exe',
];
const ON_MACOS = '/Applications/Google Chrome.app/Contents/MacOS/Google Chrome';
const NO_BROWSER = 'No browser was found. Put `chromium` on the path, or set CHROMIUM_PATH.';

const OFFLINE = [
  '--disable-background-networking',
  '--disable-component-update',
  '--disable-sync',
  '--disable-quic',
  '--no-first-run',
];

export const PHONE_IN_THE_DARK: BrowserContextOptions = {
  viewport: { width: 375, height: 740 },
  colorScheme: 'dark',
  hasTouch: true,
};

function findBrowser(): string | undefined {
  const { CHROMIUM_PATH, PATH = '' } = process.env;
  if (CHROMIUM_PATH) return CHROMIUM_PATH;
  const folders = PATH.split(delimiter);
  return [...NAMES.flatMap((name) => folders.map((folder) => join(folder, name))), ON_MACOS].find(existsSync);
}

let browser: Browser;

/** A suite that needs Chromium. Without one it is skipped aloud, or fails if REQUIRE_BROWSER is set. */
export function inBrowser(name: string, suite: () => void): void {
  const executablePath = findBrowser();
  if (!executablePath) {
    if (process.env.REQUIRE_BROWSER) throw new Error(`${NO_BROWSER} REQUIRE_BROWSER is set.`);
    process.stderr.write(`Skipping the UI's tests of ${name}. ${NO_BROWSER}\n`);
  }
  describe.skipIf(!executablePath)(name, () => {
    beforeAll(async () => {
      browser = await chromium.launch({ executablePath, args: OFFLINE });
    });
    afterAll(() => browser?.close());
    suite();
  });
}

interface VisitOptions extends BrowserContextOptions {
  /** The console errors that the test provokes. Chromium logs one for each refused request. */
  provokes?: RegExp;
  /** Another origin that the page may ask, such as the Auth emulator's. */
  alsoAsks?: string;
}

/** Opens a page in a new profile. The test fails if it logs an error or asks anything of another server. */
export async function visit(
  url: string,
  { provokes, alsoAsks, ...options }: VisitOptions = {},
): Promise<Page> {
  const { origin } = new URL(url);
  const viewport = { width: 1366, height: 800 };
  const context = await browser.newContext({ baseURL: origin, viewport, ...options });
  context.setDefaultTimeout(30_000);
  const page = await context.newPage();
  const faults: string[] = [];
  page.on('pageerror', (error) => faults.push(error.message));
  page.on('console', (message) => {
    if (message.type() === 'error' && !provokes?.test(message.text())) faults.push(message.text());
  });
  context.on('request', (request) => {
    if (![origin, alsoAsks].includes(new URL(request.url()).origin))
      faults.push(`Asked for ${request.url()}`);
  });
  onTestFinished(async () => {
    await context.close();
    expect(faults).toEqual([]);
  });
  await page.goto(url);
  return page;
}

export interface SlowSaves {
  /** The requests that change something, in the order in which the page sent them. */
  sent: Request[];
  /** Keeps the saves from now on waiting, however long the test takes, until the function that it gives is called. */
  hold(): () => void;
}

/** Makes each save take 400 ms, as a deployment's do. */
export async function slowSaves(page: Page): Promise<SlowSaves> {
  const sent: Request[] = [];
  let held = Promise.resolve();
  await page.route('**/api/v1/**', async (route) => {
    if (route.request().method() !== 'GET') {
      sent.push(route.request());
      await Promise.all([sleep(400), held]);
    }
    await route.fallback();
  });
  function hold(): () => void {
    let release: () => void;
    held = new Promise((resolve) => (release = resolve));
    return release;
  }
  return { sent, hold };
}

/** Waits until the text is there. Runs of white space count as one space. */
export async function expectText(where: Locator, text: string | RegExp): Promise<void> {
  await expect
    .poll(async () => (await where.allInnerTexts()).join(' ').replace(/\s+/g, ' '), { interval: 25 })
    .toMatch(text);
}

export const button = (within: Page | Locator, name: string | RegExp): Locator =>
  within.getByRole('button', { name, exact: true });

export const link = (within: Page | Locator, name: string | RegExp): Locator =>
  within.getByRole('link', { name, exact: true });

export const rowsOf = (page: Page, table: string): Locator =>
  page.getByRole('region', { name: table, exact: true }).locator('tbody tr:not([aria-hidden])');

export const announcement = (page: Page): Locator => page.getByRole('log', { name: 'What changed' });

export const viewOf = (page: Page): Record<string, string> =>
  Object.fromEntries(new URL(page.url()).searchParams);

/** Once it has loaded, axe finds nothing serious on the page, and nothing sticks out at its side. */
export async function expectUsable(page: Page): Promise<void> {
  await page.waitForFunction(() => document.querySelector('h1') && !document.querySelector('.spinner'));
  if (!(await page.evaluate(() => 'axe' in window))) await page.evaluate(axe.source);
  const { violations } = await page.evaluate(() =>
    (window as unknown as { axe: typeof axe }).axe.run({ resultTypes: ['violations'], preload: false }),
  );
  const serious = violations
    .filter(({ impact }) => impact === 'serious' || impact === 'critical')
    .map(({ id, nodes: [first] }) => `${id}: ${first.html}\n${first.failureSummary}`);
  expect(serious, page.url()).toEqual([]);
  const overflow = await page.evaluate(() => document.documentElement.scrollWidth - innerWidth);
  expect(overflow, page.url()).toBeLessThanOrEqual(0);
}
