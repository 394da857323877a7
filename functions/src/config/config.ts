import { z } from 'zod';
import { documentsSchema } from '../core/cases/documents.js';
import {
  type Extractors,
  extractorsSchema,
  genkitToolsSchema,
  resolveExtractors,
} from '../core/cases/extractors.js';
import { dimensionsSchema } from '../core/cases/labels.js';
import { budgetSchema, checkBudgetPrices } from '../core/judges/billing/budget.js';
import { embedderSchema, judgeSchema } from '../core/judges/providers/config.js';
import { type Catalogue, createCatalogue } from '../core/metrics/catalogue.js';
import { metricSchema, type ParsedEntry } from '../core/metrics/entry.js';
import { type ConfigPlace, openEntry } from '../core/metrics/external/open.js';
import { alertsSchema } from '../core/monitors/alert-rules.js';
import { type Monitor, monitorSchema, resolveMonitors } from '../core/monitors/monitor.js';
import { pricesSchema } from '../core/prices/prices.js';
import { targetsSchema } from '../core/runs/targets/config.js';
import { durationSchema, validate } from '../core/support/schemas.js';
import { redactSchema } from '../core/traces/redact.js';
import { deploymentSchema } from './deployment.js';
import { folderOf, isolateConfig } from './origin.js';

const configSchema = z.strictObject(
  {
    extractors: extractorsSchema.optional(),
    /** What a genkit-tools.conf.js exports. One that lies beside the config file is filled in by itself. */
    genkitTools: genkitToolsSchema.optional(),
    /** For each name to filter and group by, the attribute or the framework's metadata that holds it. */
    dimensions: dimensionsSchema.optional(),
    /** Dollars a million tokens, by model. These come before the built-in prices. */
    prices: pricesSchema.optional(),
    metrics: z.array(metricSchema).default([]),
    monitors: z.array(monitorSchema).default([]),
    judge: judgeSchema.optional(),
    embedder: embedderSchema.optional(),
    budget: budgetSchema,
    targets: targetsSchema.optional(),
    documents: documentsSchema.optional(),
    alerts: alertsSchema.optional(),
    redact: redactSchema.optional(),
    /** How long spans and records are kept, counted from receipt. */
    retention: durationSchema
      .pipe(z.number().max(3650 * 86_400_000, 'expected at most "3650d"'))
      .prefault('30d'),
    /** How long a trace waits for a span that is known to be missing. */
    settleAfter: durationSchema.prefault('5m'),
    deployment: deploymentSchema,
  },
  { error: ({ code }) => (code === 'invalid_type' ? 'expected an object as the default export' : undefined) },
);

/** The default export of a config file. */
export type TracegradeConfig = z.input<typeof configSchema>;

export interface Config
  extends
    Omit<z.output<typeof configSchema>, 'extractors' | 'genkitTools' | 'metrics' | 'monitors'>,
    ConfigPlace {
  metrics: ParsedEntry[];
  extractors: Extractors;
  monitors: Monitor[];
  catalogue: Catalogue;
  /** As validated, before anything is compiled or looked up. `doctor` compares this. */
  written: z.output<typeof configSchema>;
}

/** Checks a config and fills in its defaults. A mistake is an InputError that names the key. */
export function parseConfig(
  input: unknown,
  { folder = folderOf(input), deployed = false }: Partial<ConfigPlace> = {},
): Config {
  const written = validate(configSchema, input, 'config');
  const { extractors, genkitTools, monitors, ...rest } = written;
  // Runs and pages must know that a metric scores sessions, even where only its monitor says so.
  const ofSessions = new Set(monitors.flatMap(({ per, metrics }) => (per === 'session' ? metrics : [])));
  const metrics = rest.metrics.map((entry) =>
    openEntry(ofSessions.has(entry.name) ? { per: 'session', ...entry } : entry, { folder, deployed }),
  );
  const catalogue = createCatalogue(metrics, rest);
  const config = {
    ...rest,
    folder,
    deployed,
    metrics,
    extractors: resolveExtractors(extractors, genkitTools, rest.dimensions),
    monitors: resolveMonitors(monitors, catalogue),
    catalogue,
    written,
  };
  config.extractors.monitored = new Set(monitors.map(({ flow }) => flow));
  config.extractors.prices = rest.prices;
  checkBudgetPrices(config);
  isolateConfig(input as object, config);
  return config;
}
