import { randomUUID } from 'node:crypto';
import { z } from 'zod';
import type { Action, ActionOutcome } from '../../genkit/reflection.js';
import { InputError } from '../../support/errors.js';
import { suggest } from '../../support/text.js';
import { inputOfTurn } from '../conversations/turn-input.js';
import type { AppActions, RunSettings } from '../metrics.js';
import type { RunRow } from '../run.js';
import type { Target, TaskDetails } from './config.js';
import { callFunction } from './function.js';
import { callOf, GENKIT_KINDS, outcomeFor, takesHistory } from './genkit.js';
import { callTarget } from './http.js';
import { pythonTarget } from './python.js';
import { pathsIn } from './template.js';

export const targetListingSchema = z.object({
  /** What a run's `target` says: a flow's or an agent's name, a model's key such as `/model/gemini`, or a name in the config. */
  name: z.string(),
  kind: z.enum([...GENKIT_KINDS, 'url', 'python', 'function']),
  inputSchema: z.record(z.string(), z.unknown()).optional(),
  outputSchema: z.record(z.string(), z.unknown()).optional(),
});
type TargetListing = z.infer<typeof targetListingSchema>;

export interface TargetCall {
  runId: string;
  /** The row that the input is from, with its history and its other columns. */
  row: RunRow;
  traceparent: string;
  /** Present if the row is one turn of a conversation that is being played. */
  sessionId?: string;
  signal?: AbortSignal;
}

/** `latencyMs` is given where the call first waited its turn. */
export type TargetOutcome = ActionOutcome & { latencyMs?: number };

/** What one of the config's targets does with a call. */
export interface ConfiguredTarget extends Pick<RunTarget, 'prepare'> {
  call(input: unknown, details: TaskDetails & Pick<TargetCall, 'signal'>): Promise<TargetOutcome>;
}

export interface RunTarget {
  name: string;
  kind: TargetListing['kind'];
  /** Whether it is given a row's earlier turns beside its input. */
  sendsHistory?: boolean;
  /** Nothing that it is sent ties one turn of a conversation to another. */
  keepsTurnsApart?: boolean;
  /** Loads its code, and rejects if no row could succeed. */
  prepare?: () => Promise<unknown>;
  /** Rejects only when no row could succeed. */
  call(input: unknown, call: TargetCall): Promise<TargetOutcome>;
}

function listingOf({ key, name, inputSchema, outputSchema }: Action): TargetListing | undefined {
  if (key.startsWith('/model/')) return { name: key, kind: 'model' };
  if (key.startsWith('/agent/')) return { name, kind: 'agent' };
  if (!key.startsWith('/flow/')) return undefined;
  return {
    name,
    kind: 'flow',
    inputSchema: inputSchema ?? undefined,
    outputSchema: outputSchema ?? undefined,
  };
}

function kindOf(target: Target): TargetListing['kind'] {
  return 'url' in target ? 'url' : 'python' in target ? 'python' : 'function';
}

export function listTargets({ targets = {}, deployed }: RunSettings, app?: AppActions): TargetListing[] {
  return [
    ...(app?.actions.flatMap((action) => listingOf(action) ?? []) ?? []),
    ...Object.entries(targets).flatMap(([name, each]) =>
      deployed && 'python' in each ? [] : { name, kind: kindOf(each) },
    ),
  ];
}

/** The key that an app is most likely to give the target of this name. */
export function actionKeyOf(name: string): string {
  return name.startsWith('/') ? name : `/flow/${name}`;
}

/** The app's flow, agent or model of that name, or else the config's target. No other URL or code is ever called. */
export function findTarget(
  name: string,
  config: RunSettings,
  app: AppActions | undefined,
  context: unknown,
): RunTarget {
  const [action] = [actionKeyOf(name), `/agent/${name}`, `/model/${name}`].flatMap(
    (key) => app?.actions.filter((each) => each.key === key) ?? [],
  );
  const kind = GENKIT_KINDS.find((each) => action?.key.startsWith(`/${each}/`));
  if (app && action && kind) {
    return {
      name: action.name,
      kind,
      sendsHistory: takesHistory(kind, action),
      async call(given, { runId, row, sessionId, signal }) {
        const labels = { 'tracegrade.run': runId };
        const turn = sessionId === undefined ? undefined : { history: row.history ?? [], sessionId };
        const input = turn ? inputOfTurn(given, turn, action.inputSchema ?? undefined) : given;
        const call = {
          key: action.key,
          ...callOf(kind, action, input, row, sessionId),
          // A flow that takes only a text can find them here.
          context: turn ? { ...(context as object | undefined), ...turn } : context,
          labels,
          signal,
        };
        return outcomeFor(kind, await app.reflection.runAction(call));
      },
    };
  }

  const target = new Map(Object.entries(config.targets ?? {})).get(name);
  if (!target) {
    const names = listTargets(config, app).map((target) => target.name);
    throw new InputError(`There is no flow, model or target "${name}". ${suggest(name, names)}`, 404);
  }
  if (context !== undefined && 'url' in target) {
    throw new InputError(
      `"${name}" is a URL, and a deployed flow takes its context from the request. Set the target's headers in the config instead.`,
    );
  }
  if (config.deployed && 'python' in target)
    throw new InputError(
      `"${name}" needs Python, which the deployed functions lack. Run it with: tracegrade eval:flow ${name}`,
    );
  const configured = configure(target, config.folder);
  return {
    name,
    kind: kindOf(target),
    sendsHistory: !('url' in target) || pathsIn(target.body).some((path) => /^history\b/.test(path)),
    keepsTurnsApart:
      'url' in target &&
      target.body !== undefined &&
      !pathsIn(target.body).some((path) => /^(history|sessionId|input\.(history|sessionId))\b/.test(path)),
    prepare: configured.prepare,
    call: (input, { row: { history = [], columns: data = {} }, traceparent, sessionId, signal }) =>
      configured.call(sessionId === undefined ? input : inputOfTurn(input, { history, sessionId }), {
        ...{ history, data, context, traceparent, signal },
        // A single case is a conversation of its own.
        sessionId: sessionId ?? randomUUID(),
      }),
  };
}

function configure(target: Target, folder: string): ConfiguredTarget {
  if ('python' in target) return pythonTarget(target, folder);
  if ('url' in target) return { call: (input, details) => callTarget(target, input, details) };
  return { call: (input, { signal, ...details }) => callFunction(target, input, details) };
}
