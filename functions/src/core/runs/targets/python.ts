// A Python function as the target of a run.
import { PythonFunction, type PythonSignature } from '../../python/python-function.js';
import { findPythonSource } from '../../python/source.js';
import { own } from '../../support/json.js';
import { DEFAULT_TIMEOUT_MS, type PythonTarget, type TaskDetails } from './config.js';
import type { ConfiguredTarget } from './target.js';

/** A parameter gets the detail, the input's field or the column of its name. The first, failing those, gets the input. */
function argumentsFor(
  { parameters }: PythonSignature,
  input: unknown,
  details: TaskDetails,
): [string, unknown][] {
  const { data, ...named } = details;
  return parameters.flatMap(({ name }, index) => {
    // A row's own session id comes before the one that the run makes up.
    const isId = name === 'session_id' || name === 'sessionId';
    const candidates = [
      name === 'input' ? input : own(input, name),
      own(data, isId ? name : ''),
      own(named, isId ? 'sessionId' : name),
      own(data, name),
    ];
    const value = [...candidates, index === 0 ? input : undefined].find((each) => each !== undefined);
    return value === undefined ? [] : [[name, value]];
  });
}

/** A server makes a target anew for each piece of work, and they all share the function's processes. */
const functions = new WeakMap<PythonTarget, PythonFunction>();

export function pythonTarget(target: PythonTarget, folder: string): ConfiguredTarget {
  const code = functions.get(target) ?? new PythonFunction(findPythonSource(target.python, folder));
  functions.set(target, code);
  return {
    prepare: () => code.prepare(),
    async call(input, { signal, ...details }) {
      const values = Object.fromEntries(argumentsFor(await code.prepare(), input, details));
      const timeoutMs = target.timeout ?? DEFAULT_TIMEOUT_MS;
      // No parameter can have this name.
      const outcome = await code.call(
        { ...values, '@traceparent': details.traceparent },
        { timeoutMs, signal },
      );
      if (outcome.error === undefined && outcome.result === null)
        return { error: 'The function returned None.' };
      return outcome;
    },
  };
}
