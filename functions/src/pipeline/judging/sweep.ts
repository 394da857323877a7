import type { Services } from '../services.js';

export function sweepJudging(services: Services): Promise<void> {
  void services;
  return Promise.resolve();
}
