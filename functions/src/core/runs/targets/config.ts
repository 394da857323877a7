// The config's `targets`: the only URLs and the only code that a run can call, apart from a launched Genkit app.
import { z } from 'zod';
import type { Turn } from '../../cases/case.js';
import { pathSchema } from '../../cases/selector.js';
import { ACTION_TIMEOUT_MS } from '../../genkit/reflection.js';
import { pythonReferenceSchema } from '../../python/source.js';
import { endpointSchema, secretsOfEndpoint } from '../../support/endpoint.js';
import { isObject } from '../../support/json.js';
import { checkWithin, durationSchema, functionSchema } from '../../support/schemas.js';
import { templateSchema } from './template.js';

export const DEFAULT_TIMEOUT_MS = 60_000;

/** What a function is told beside its input. */
export interface TaskDetails {
  /** The row's earlier turns. */
  history: Turn[];
  /** The row's other columns. Its reference is not among them. */
  data: Record<string, unknown>;
  /** What `--context` gave. */
  context?: unknown;
  /** To pass on to another service, so that its trace becomes the row's. */
  traceparent: string;
  /** The same for all turns of a conversation that a run plays, and new for each. */
  sessionId: string;
}

/** A method, so that its input may be annotated with any type. */
export type TaskFunction = { call(input: unknown, details: TaskDetails): unknown }['call'];

const timeout = durationSchema.pipe(z.number().max(ACTION_TIMEOUT_MS, 'expected at most 5m')).optional();

const httpSchema = z
  .strictObject({
    ...endpointSchema.shape,
    method: z.enum(['POST', 'PUT', 'GET']).optional(),
    body: templateSchema.optional(),
    output: pathSchema.optional(),
    timeout,
  })
  .refine(
    ({ method, body }) => method !== 'GET' || isObject(body),
    'with GET, expected a `body` whose fields become the query',
  );
export type HttpTarget = z.output<typeof httpSchema>;

const pythonSchema = z.strictObject({ python: pythonReferenceSchema, timeout });
export type PythonTarget = z.output<typeof pythonSchema>;

const functionTargetSchema = z.strictObject({ call: functionSchema<TaskFunction>(), timeout });
export type FunctionTarget = z.output<typeof functionTargetSchema>;

export type Target = HttpTarget | PythonTarget | FunctionTarget;
type WrittenTarget =
  TaskFunction | z.input<typeof httpSchema | typeof pythonSchema | typeof functionTargetSchema>;

/** Chooses a schema by the target's keys: a union would report a mistake against every kind at once. */
const targetSchema = z.custom<WrittenTarget>().transform((written, context): Target => {
  if (typeof written === 'function') return { call: written };
  const has = (key: string): boolean => isObject(written) && key in written;
  return checkWithin(
    has('python') ? pythonSchema : has('call') ? functionTargetSchema : httpSchema,
    written,
    context,
  );
});

export const targetsSchema = z.record(z.string().min(1), targetSchema);

/** The secrets that the functions which call these targets must be bound to. */
export function secretsOf(targets: Record<string, Target>): string[] {
  return [
    ...new Set(Object.values(targets).flatMap((each) => ('url' in each ? secretsOfEndpoint(each) : []))),
  ];
}
