import { describeOutdated } from '../../functions/src/core/reviews/agreement.js';
import type { Client } from '../../sdk/client.js';
import { loadConfig } from '../config/load.js';
import { print, printJson } from '../output/print.js';
import { printCorrection } from './corrected.js';
import { printAgreement } from './print.js';
import type { TryOptions } from './try.js';

export async function showAgreement(client: Client, metric: string, options: TryOptions): Promise<void> {
  const { flow, release, from, to, source, reviewMetric, threshold, reviewThreshold } = options;
  const query = { metric, flow, release, from, to, reviewMetric, reviewThreshold };
  const [agreement, loaded] = await Promise.all([
    client.request('GET /api/v1/reviews/agreement', { query: { ...query, source, threshold } }),
    // The stored figures need no config, so a broken one must not keep them back.
    loadConfig(options.config).catch(() => undefined),
  ]);
  // The server may run another config than the one that is being edited here.
  const local = loaded?.url === undefined ? undefined : loaded.config.catalogue.findByKey(metric);
  if (local && agreement.versions.some((version) => version !== local.version))
    agreement.warnings = [...new Set([...agreement.warnings, describeOutdated(metric)])];
  if (options.json) return printJson(agreement);
  if (source !== 'feedback' && agreement.pairs > 0) {
    const { metrics } = await client.request('GET /api/v1/reviews/corrected', { query });
    for (const correction of metrics) printCorrection(correction);
    print('');
  }
  printAgreement(agreement);
}
