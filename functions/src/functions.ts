import { parseConfig, type TracegradeConfig } from './config/config.js';
import { createServices, type LocalSettings, type Services } from './pipeline/services.js';
import { documentTriggers } from './triggers/documents.js';
import { judgingTriggers } from './triggers/judging.js';
import { runTriggers } from './triggers/runs.js';
import { httpTriggers } from './triggers/http.js';
import { sweepTriggers } from './triggers/sweep.js';
import { traceTriggers } from './triggers/traces.js';
import type { TriggerContext, Triggers } from './triggers/trigger.js';

/** firebase-tools' emulator is a local mode too. */
function emulatorSettings(): LocalSettings | undefined {
  return process.env.FUNCTIONS_EMULATOR === 'true'
    ? { auth: process.env.TRACEGRADE_AUTH === 'true' }
    : undefined;
}

/**
 * The deployable functions. Export them as one group, whose name becomes their prefix:
 *
 * ```ts
 * export const tracegrade = createFunctions(config); // tracegrade-ingest, tracegrade-api, …
 * ```
 */
export function createFunctions(input: TracegradeConfig, local = emulatorSettings()): Triggers {
  const config = parseConfig(input);
  let services: Services | undefined;
  const context: TriggerContext = { config, services: () => (services ??= createServices(config, local)) };
  return {
    ...httpTriggers(context),
    ...traceTriggers(context),
    ...documentTriggers(context),
    ...judgingTriggers(context),
    ...runTriggers(context),
    ...sweepTriggers(context),
  };
}
