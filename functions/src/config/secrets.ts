import { secretNames } from '../metrics/judges/config.js';
import { secretsOf } from '../runs/url-target.js';
import type { Config } from './config.js';

/** The secrets that a function which scores or calls targets must bind. One that is named must exist to deploy. */
export function scoringSecrets(config: Config): string[] {
  const ofMetrics = config.catalogue.list().flatMap(({ secrets = [] }) => secrets);
  return [...new Set([...secretNames(config), ...ofMetrics, ...secretsOf(config.targets ?? {})])];
}
