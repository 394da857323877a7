import { secretNames } from '../metrics/judges/config.js';
import { secretsOf } from '../runs/url-target.js';
import type { Config } from './config.js';

/** The secrets that a function which scores or calls targets must bind. One that is named must exist to deploy. */
export function scoringSecrets({ judge, embedder, catalogue, targets = {} }: Config): string[] {
  return [
    ...new Set([...secretNames({ judge, embedder, metrics: catalogue.list() }), ...secretsOf(targets)]),
  ];
}
