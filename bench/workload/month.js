// A month of a service's traffic, with tenants, users, sessions and two models.
import { exchangeOf, hexOf } from './text.js';
import { keyValues, otlpBody, traceIdOf } from './traces.js';

const TENANTS = 50;
const MONTH_MS = 29 * 86_400_000;
const NOW = Date.now();

export const CONFIG = `export default {
  dimensions: { tenant: 'app.tenant' },
  prices: { large: { input: 3, output: 15 }, small: { input: 0.3, output: 1.2 } },
  metrics: [
    { name: 'helpful', score: ({ output }) => output.helpful },
    { name: 'overlap', score: ({ input, output }) => input.length / (input.length + output.text.length) },
    { name: 'first_word', score: ({ input }) => input.split(' ')[0] },
  ],
  monitors: [{ flow: '*', metrics: ['helpful', 'overlap', 'first_word'] }],
};`;

const draw = (key) => parseInt(hexOf(key, 8), 16) / 2 ** 32;

function factsOf(index, total) {
  const session = Math.floor(index / 4);
  // In the last third of the month, a tool often finds nothing.
  const findsNothing = index >= (2 / 3) * total && draw(`nothing${index}`) < 0.3;
  return {
    flow: index % 5000 === 4999 ? 'rareFlow' : 'qaFlow',
    tenant: `tenant-${session % TENANTS}`,
    session: hexOf(`session${session}`, 24),
    user: `user-${Math.floor(20_000 * draw(`user${session}`))}`,
    findsNothing,
    helpful: draw(`helpful${index}`) < (findsNothing ? 0.3 : 0.7),
  };
}

function spansOf(index, total) {
  const { flow, tenant, session, user, findsNothing, helpful } = factsOf(index, total);
  const { question, answer } = exchangeOf(index);
  const start = Math.round(NOW - MONTH_MS * (1 - index / total));
  const traceId = traceIdOf(index);
  const span = (subtype, name, output, more) => ({
    traceId,
    spanId: hexOf(`${index}${subtype}`, 16),
    parentSpanId: subtype === 'flow' ? undefined : hexOf(`${index}flow`, 16),
    name,
    startTimeUnixNano: `${start}000000`,
    endTimeUnixNano: `${start + 300 + (index % 900)}${100_000 + (index % 899_999)}`,
    attributes: keyValues({
      'genkit:type': 'action',
      'genkit:metadata:subtype': subtype,
      'genkit:name': name,
      'genkit:output': JSON.stringify(output),
      ...more,
    }),
  });
  const usage = { inputTokens: 300 + (index % 701), outputTokens: 20 + (index % 97) };
  const labels = { 'app.tenant': tenant, 'session.id': session, 'user.id': user };
  return [
    span('tool', 'lookup', findsNothing ? [] : answer.split(' ', 1 + (index % 5))),
    span('model', index % 3 === 0 ? 'large' : 'small', { usage }),
    span('flow', flow, { text: answer, helpful }, { 'genkit:input': JSON.stringify(question), ...labels }),
  ];
}

/** The body of a request with `count` of the month's `total` cases, from the one at `first`. */
export function requestOf(first, count, total) {
  return otlpBody(Array.from({ length: count }, (_, at) => spansOf(first + at, total)).flat());
}

/** For each tenant, its cases of `qaFlow` and how many of those are helpful. */
export function countByTenant(total) {
  const counts = new Map();
  for (let index = 0; index < total; index++) {
    const { flow, tenant, helpful } = factsOf(index, total);
    const [cases, passed] = counts.get(tenant) ?? [0, 0];
    if (flow === 'qaFlow') counts.set(tenant, [cases + 1, passed + Number(helpful)]);
  }
  return counts;
}
