// Prompt flow's entity match rate evaluation: its inputs, two line nodes and aggregation node, as one metric.
import { defineConfig, defineMetric } from 'tracegrade';

/** Case, order, and quotes or full stops around a name do not count. */
function normalise(names) {
  return names
    .map((name) => name.replace(/^[\s."]+|[\s."]+$/g, '').toLowerCase())
    .filter((name) => name !== '')
    .sort();
}

const entityMatch = defineMetric({
  name: 'entity_match',
  description:
    'The entities found are all of the true ones (exact), or some of them and no others (partial).',
  inputs: {
    entities: { description: 'The entities found', type: 'list' },
    ground_truth: { description: 'The true entities, separated by commas', type: 'string' },
  },
  score({ entities, ground_truth }) {
    const found = normalise(entities);
    const truth = normalise(ground_truth.split(','));
    const exact = JSON.stringify(found) === JSON.stringify(truth);
    // Prompt flow also counts finding nothing as a partial match.
    const partial = exact || (found.length > 0 && found.every((name) => truth.includes(name)));
    return [
      { name: 'exact', value: exact, reason: `Found ${found.length}; there are ${truth.length}.` },
      { name: 'partial', value: partial },
    ];
  },
  aggregate(rows, { logMetric }) {
    if (rows.length === 0) return;
    logMetric('exact_match_rate', rows.filter((row) => row.values.exact).length / rows.length);
    logMetric('partial_match_rate', rows.filter((row) => row.values.partial).length / rows.length);
  },
});

export default defineConfig({ metrics: [entityMatch] });
