import { z } from 'zod';
import type { TraceCase } from '../cases/case.js';
import type { Catalogue, CatalogueMetric } from '../metrics/catalogue.js';
import { forSessions } from '../metrics/judged/conversation.js';
import { InputError, messageOf } from '../support/errors.js';
import { durationSchema, functionSchema } from '../support/schemas.js';
import { alertSchema, checkAlertRules } from './alert-rules.js';

const SHARE = 'expected a share from 0 to 1, such as 0.05 for 5%';

export const monitorSchema = z.strictObject({
  name: z.string().min(1).optional(),
  flow: z.string('expected the name of a flow, or "*" for every outermost flow').min(1),
  metrics: z
    .array(z.string(), 'expected a list of the names of metrics')
    .min(1, 'expected at least one metric'),
  /** `session` scores each conversation as a whole, once no turn of it has arrived for `idle`. */
  per: z.enum(['case', 'session']).optional(),
  idle: durationSchema.pipe(z.number().min(1000, 'expected at least "1s"')).optional(),
  sample: z.number(SHARE).min(0, SHARE).max(1, SHARE).default(1),
  label: z.string().optional(),
  attributes: z
    .record(
      z.string(),
      z.union([z.string(), z.number(), z.boolean()], 'expected text, a number or a boolean'),
    )
    .optional(),
  when: functionSchema<(traceCase: TraceCase) => boolean | Promise<boolean>>().optional(),
  alert: alertSchema.optional(),
});

export interface Monitor extends Omit<z.output<typeof monitorSchema>, 'name' | 'metrics'> {
  /** As given, or else made of its flow and metrics. */
  name: string;
  metrics: CatalogueMetric[];
}

const DEFAULT_IDLE_MS = 600_000;
const SESSION_FIELDS = [
  'turns',
  'history',
  'flow',
  'release',
  'label',
  'model',
  'sessionId',
  'userId',
  'dimensions',
];

/** The monitors of one flow score a session together, so it waits for the most patient of them. */
export function idleOf(monitors: Monitor[], scope: string): number {
  const own = monitors.filter(({ per, flow }) => per === 'session' && flow === scope);
  return Math.max(0, ...own.map(({ idle = DEFAULT_IDLE_MS }) => idle));
}

// A metric that is given the wrong kind of thing would skip every one, for ever.
function checkForSessions(metric: CatalogueMetric): CatalogueMetric {
  const [lacking] =
    Object.entries(metric.inputs).find(
      ([name, { optional, default: given, aliases = [] }]) =>
        !optional && given === undefined && ![name, ...aliases].some((each) => SESSION_FIELDS.includes(each)),
    ) ?? [];
  if (lacking === undefined && metric.per !== 'case') return metric;
  throw new Error(
    `"${metric.name}" scores single cases${lacking ? `, and a session has no "${lacking}"` : ''}. Put it in a monitor without \`per\`.`,
  );
}

function checkForCases(metric: CatalogueMetric): CatalogueMetric {
  if (metric.per !== 'session') return metric;
  throw new Error(
    `"${metric.name}" scores whole sessions, so its monitor needs \`per: 'session'\`. To score cases in the same way, define it again under another name.`,
  );
}

export function resolveMonitors(monitors: z.output<typeof monitorSchema>[], catalogue: Catalogue): Monitor[] {
  // Monitors that share a metric must share its object, by which a case is owed it only once.
  const adapted = new Map<CatalogueMetric, CatalogueMetric>();
  function forMonitors(metric: CatalogueMetric): CatalogueMetric {
    const inputs = metric.external?.monitorInputs;
    if (inputs && !adapted.has(metric)) adapted.set(metric, { ...metric, inputs });
    return adapted.get(metric) ?? metric;
  }
  return monitors.map((monitor, index) => {
    const metrics = monitor.metrics.map((name, position) => {
      try {
        const metric = forMonitors(catalogue.find(name));
        return monitor.per === 'session' ? checkForSessions(forSessions(metric)) : checkForCases(metric);
      } catch (error) {
        throw new InputError(`Invalid config: monitors[${index}].metrics[${position}]: ${messageOf(error)}`);
      }
    });
    if (monitor.idle !== undefined && monitor.per !== 'session')
      throw new InputError(
        `Invalid config: monitors[${index}].idle: only a monitor with \`per: 'session'\` has one.`,
      );
    checkAlertRules(
      monitor.alert,
      metrics.map(({ name }) => name),
      `monitors[${index}].alert`,
    );
    return { ...monitor, name: monitor.name ?? `${monitor.flow}: ${monitor.metrics.join(', ')}`, metrics };
  });
}

/** `*` stands for every outermost flow. A monitor's other conditions may still leave a case out. */
export function watchesFlow(
  monitor: Pick<Monitor, 'flow'>,
  { flow, outermost }: { flow: string; outermost: boolean },
): boolean {
  return monitor.flow === '*' ? outermost : monitor.flow === flow;
}
