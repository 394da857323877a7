import type { Services } from '../services.js';

export function sweepAlerts(services: Services): Promise<void> {
  void services;
  return Promise.resolve();
}
