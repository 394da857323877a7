import { defineMetric } from '../metric.js';
import { evaluateJsonata } from './jsonata-worker.js';
import { OUTPUT } from './references.js';

export const jsonata = defineMetric({
  name: 'jsonata',
  description:
    "A JSONata expression is true of the output, by JSONata's own rule: no match and an empty list are false.",
  version: '1',
  // Each expression has its own limit in the worker. This one also covers waiting behind others.
  timeout: '1h',
  inputs: { output: OUTPUT, reference: { description: 'The expression', type: 'string' } },
  score: ({ output, reference }) => evaluateJsonata(reference, JSON.stringify(output)),
});
