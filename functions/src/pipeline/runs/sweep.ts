import type { Services } from '../services.js';

export function sweepRuns(services: Services): Promise<void> {
  void services;
  return Promise.resolve();
}
