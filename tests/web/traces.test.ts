import { afterAll, beforeAll, expect, test } from 'vitest';
import { startServer, type TestServer } from '../support/server.js';
import { flowSpans, newId, otlp } from '../support/spans.js';
import {
  button,
  expectText,
  expectUsable,
  inBrowser,
  link,
  PHONE_IN_THE_DARK,
  rowsOf,
  viewOf,
  visit,
} from './browser.js';

const CONFIG = `export default {
  metrics: [
    { name: 'polite', score: ({ output }) => ({ value: /please/.test(output), reason: output }) },
    { name: 'broken', score() { throw new Error('No such table.'); } },
  ],
  monitors: [{ flow: '*', metrics: ['polite'] }, { flow: 'qaFlow', metrics: ['broken', 'exact_match'] }],
};`;

inBrowser("a user's own traces", () => {
  let server: TestServer;
  beforeAll(async () => {
    server = await startServer({ config: CONFIG });
  });
  afterAll(() => server.stop());

  async function send(flow: Parameters<typeof flowSpans>[0]): Promise<string> {
    const spans = flowSpans(flow);
    await server.send(otlp(spans));
    return spans[0].traceId;
  }

  test('empty pages say what to do, and the first trace shows without a reload', async () => {
    const page = await visit(`${server.url}/traces`);
    const main = page.getByRole('main');
    await expectText(main, `OTEL_EXPORTER_OTLP_ENDPOINT=${server.url}`);
    await expectUsable(page);
    for (const [name, text] of [
      ['Datasets', 'No datasets yet'],
      ['Runs', 'tracegrade eval:flow'],
      ['Compare', 'Choose two finished runs'],
      ['Review', 'Nothing awaits a review'],
      ['Overview', 'Send your first trace'],
    ]) {
      await link(page, name).click();
      await expectText(main, text);
    }
    await send({ input: 'Tea?', output: 'Yes please' });
    await expectText(page.getByRole('article'), /polite .* 100% 95% CI 20.7% to 100% n = 1 · 100% coverage/);
  });

  test('no score is never 0, and the trace says why there is none', async () => {
    const traceId = await send({ input: 'Coffee?', output: 'No' });
    const page = await visit(server.url);
    const card = page.getByRole('article').filter({ hasText: 'broken' });
    await expectText(card, /No scores n = 0 · 0% coverage · \d errored/);
    expect(await card.locator('.dot').count()).toBe(0);
    await card.locator('.coverage.warn').first().waitFor();

    await link(page, 'Traces').click();
    await page.getByLabel('Open a trace by its id').fill(traceId);
    await page.keyboard.press('Enter');
    await expectText(page.getByRole('main'), /broken errored .*No such table/);
    await expectText(page.getByRole('main'), /exact_match skipped .*reference/);
    expect(await page.getByRole('main').innerText()).not.toContain('inputTokens');
  });

  test('the list is paged and filtered, and a reload keeps the filter', async () => {
    const spans = Array.from({ length: 60 }, (_, index) =>
      flowSpans({ name: 'shopFlow', input: `order ${index}`, output: index % 20 ? 'please' : 'no' }),
    );
    await server.send(otlp(spans.flat()));
    const page = await visit(`${server.url}/traces?flow=shopFlow`);
    const count = () => rowsOf(page, 'Traces').count();
    await expect.poll(count).toBe(50);
    await button(page, 'Load older').click();
    await expect.poll(count).toBe(60);
    await page.getByLabel('Failed metric').selectOption('polite');
    await expect.poll(() => viewOf(page)).toEqual({ flow: 'shopFlow', failing: 'polite' });
    await page.reload();
    await expect.poll(count).toBe(3);
  });

  test('a trace is reviewed, and added to a new dataset', async () => {
    const traceId = await send({ input: 'Milk?', output: 'No' });
    const page = await visit(`${server.url}/traces/${traceId}`);
    await button(page, 'Review').click();
    await page.getByLabel('Bad').check();
    await page.getByLabel('Comment').fill('Too curt.');
    await button(page, 'Save the review').click();
    await expectText(page.getByRole('main'), 'quality Bad Too curt.');

    await button(page, 'Add to dataset').click();
    await page.getByLabel('Name of the new dataset').fill('curt');
    await page.getByLabel('Reference', { exact: true }).fill('No, thank you');
    await expectUsable(page);
    await button(page, 'Add the case').click();
    await link(page, 'curt').click();
    await expectText(rowsOf(page, 'Rows'), 'Milk? No, thank you');
  });

  test('markup in a trace shows as text, loads nothing and breaks no layout', async () => {
    // The same server under another origin, so that even a failure reaches nothing else.
    const elsewhere = server.url.replace('127.0.0.1', 'localhost');
    const markup = `<img src="${elsewhere}/a" onerror="alert(1)"> ![x](${elsewhere}/b) [y](javascript:alert(1)) <script>alert(1)</script>`;
    const text = `${markup} ${'w'.repeat(300)}`;
    const content = [{ text }, { media: { url: `${elsewhere}/c`, contentType: 'image/png' } }];
    const name = `<b>${'Flow'.repeat(30)}</b>`;
    const traceId = await send({
      name,
      input: 'javascript:alert(1)',
      output: text,
      steps: [
        { name: 'search', type: 'retriever', output: { documents: [{ content }] } },
        { name, type: 'tool', input: { markup }, error: text },
        {
          name: 'model',
          type: 'model',
          input: { messages: [{ role: 'user', content }] },
          output: { message: { role: 'model', content } },
        },
      ],
    });
    const model = (await server.trace(traceId)).steps.at(-1).spanId;
    const page = await visit(`${server.url}/traces/${traceId}?span=${model}`, PHONE_IN_THE_DARK);
    const main = page.getByRole('main');
    const expectInert = async (shown: string) => {
      await expectText(main, shown);
      expect(await main.locator('img, script, b, iframe, a:not([href^="/"])').count()).toBe(0);
      await expectUsable(page);
    };
    await expectText(page.getByRole('article'), markup);
    await expectInert(markup);
    const flow = new URLSearchParams({ flow: name });
    await page.goto(`/traces?${flow}`);
    await expectInert('<img src=');
    await page.goto(`/review?metric=polite&${flow}`);
    await expectInert(markup);
    await page.goto(`/?${flow}`);
    await expectInert(name);
  });

  test('a wrong address and a lost connection say what to do', async () => {
    const page = await visit(`${server.url}/traces/${newId()}`, {
      provokes: /404|ERR_INTERNET_DISCONNECTED/,
    });
    await expectText(page.getByRole('alert'), /trace/i);
    await page.goto('/nowhere');
    await link(page, 'Open the overview').waitFor();

    await page.context().setOffline(true);
    await link(page, 'Datasets').click();
    await expectText(page.getByRole('alert'), 'Check that the server is running');
    await expectUsable(page);
    await page.context().setOffline(false);
    await button(page, 'Try again').click();
    await button(page, 'New dataset').waitFor();
    await expect.poll(() => page.getByRole('alert').count()).toBe(0);
  });
});
