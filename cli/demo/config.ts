import { pathToFileURL } from 'node:url';
import type { TracegradeConfig } from '../../functions/src/config/config.js';
import { setOrigin } from '../../functions/src/config/origin.js';
import { defineMetric } from '../../functions/src/core/metrics/metric.js';
import { textOf } from '../../functions/src/core/cases/turns.js';
import type { LoadedConfig } from '../config/load.js';
import { packagePath } from '../package.js';
import { CHAT_FLOW, PRICES, SUPPORT_FLOW, TRIAGE_FLOW } from './scenario.js';

const numbersIn = (text: string): string[] => text.match(/\d+(:\d+)?/g) ?? [];

const ANSWER_INPUTS = {
  output: { description: 'The answer' },
  context: { description: 'The passages that were retrieved' },
};

/** Real code metrics: the traffic is made up, but no score is. */
const METRICS = [
  defineMetric({
    name: 'demo_numbers_supported',
    description: 'Every number in the answer is also in the retrieved passages.',
    inputs: ANSWER_INPUTS,
    score({ output, context }) {
      const known = new Set(context.flatMap(numbersIn));
      const invented = numbersIn(output).filter((number) => !known.has(number));
      return (
        invented.length === 0 || {
          value: false,
          reason: `No retrieved passage has the number ${invented.join(' or ')}.`,
        }
      );
    },
  }),
  defineMetric({
    name: 'demo_queue',
    description: 'The queue that a ticket was sent to.',
    inputs: { output: { description: 'The name of the queue' } },
    score: ({ output }) => output,
  }),
  defineMetric({
    name: 'demo_remembers_booking',
    description: 'The assistant never asks for a booking number that it has been given.',
    per: 'session',
    inputs: { turns: { description: 'The turns of the chat' } },
    score({ turns }) {
      const given = turns.findIndex(({ input }) => /B-\d+/.test(textOf(input)));
      const asked = turns.findLastIndex(({ output }) => /your booking number/i.test(textOf(output)));
      const reason = `Turn ${asked + 1} asks for the booking number, which was given in turn ${given + 1}.`;
      return given < 0 || asked < given || { value: false, reason };
    },
  }),
  { name: 'demo_under_a_second', from: 'latency_limit', with: { maxMs: 1000 } },
];

export const ANSWER_METRICS = ['demo_numbers_supported', 'context_support'];

/** The user's config with the demo's metrics added. Made-up traffic must not reach their judges or their webhook. */
export function withDemo({
  metrics = [],
  monitors = [],
  alerts,
  ...rest
}: TracegradeConfig): TracegradeConfig {
  return {
    ...rest,
    dimensions: { tenant: 'tenant', ...rest.dimensions },
    prices: { ...PRICES, ...rest.prices },
    metrics: [...metrics, ...METRICS],
    monitors: [
      ...monitors.map((monitor): typeof monitor =>
        monitor.flow === '*'
          ? {
              ...monitor,
              when: (traceCase) =>
                ![SUPPORT_FLOW, TRIAGE_FLOW, CHAT_FLOW].includes(traceCase.flow) &&
                (monitor.when ? monitor.when(traceCase) : true),
            }
          : monitor,
      ),
      {
        name: 'Demo answers',
        flow: SUPPORT_FLOW,
        metrics: ANSWER_METRICS,
        alert: { metric: 'demo_numbers_supported', min: 0.9, window: '24h' },
      },
      { name: 'Demo triage', flow: TRIAGE_FLOW, metrics: ['demo_queue', 'demo_under_a_second'] },
      { name: 'Demo turns', flow: CHAT_FLOW, metrics: ['demo_under_a_second'] },
      {
        name: 'Demo chats',
        flow: CHAT_FLOW,
        per: 'session',
        idle: '1s',
        metrics: ['demo_remembers_booking', 'repeated_question', 'turn_count'],
      },
    ],
  };
}

/** The same, in a form that a worker can load too. */
export function demoConfig({ input, url, config: { folder } }: LoadedConfig): TracegradeConfig {
  const config = withDemo(input);
  const here = pathToFileURL(packagePath('dist/cli/demo/config.js')).href;
  const own = url ? `import config from ${JSON.stringify(url)};` : 'const config = {};';
  const code = `${own} import { withDemo } from ${JSON.stringify(here)}; export default withDemo(config);`;
  setOrigin(config, { url: `data:text/javascript,${encodeURIComponent(code)}`, folder });
  return config;
}
