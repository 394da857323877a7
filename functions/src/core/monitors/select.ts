import type { TraceCase } from '../cases/case.js';
import { capName } from '../cases/record.js';
import { copyField } from '../isolation/copy.js';
import { type CodeCaller, callUserCode } from '../isolation/user-code.js';
import { addTo } from '../support/collections.js';
import { messageOf } from '../support/errors.js';
import { type Guarded, isThenable } from '../support/guard.js';
import { fractionOf } from '../support/hash.js';
import { type Monitor, watchesFlow } from './monitor.js';

/** What one monitor makes of one case. */
export interface Selection {
  monitor: Monitor;
  /** `failed`: its predicate did, so its scores are errored. Dropping the case would bias the mean unseen. */
  outcome: 'ignored' | 'unsampled' | 'sampled' | 'failed';
  reason: string;
}

/** Why no monitor scores a case of this origin, if none does. */
export function whyNotProduction(origin: TraceCase['origin']): string | undefined {
  if (origin === 'production') return undefined;
  return origin === 'evaluator'
    ? "This is an evaluator's own trace, and monitors score production only."
    : 'An evaluation run caused this trace, and monitors score production only.';
}

function whyIgnored(monitor: Monitor, traceCase: TraceCase): string | undefined {
  const { flow, label, attributes = {} } = monitor;
  if (traceCase.origin !== 'production') return whyNotProduction(traceCase.origin);
  if (!watchesFlow(monitor, traceCase)) {
    return flow === '*'
      ? 'It watches outermost flows, and this one ran inside another.'
      : `It watches the flow "${flow}", not "${traceCase.flow}".`;
  }
  if (monitor.per === 'session' && traceCase.sessionId === undefined)
    return 'It scores sessions, and this case has no session id.';
  if (label !== undefined && label !== traceCase.label) return mismatch('the label', label, traceCase.label);
  for (const [key, wanted] of Object.entries(attributes)) {
    const value = Object.hasOwn(traceCase.attributes, key) ? traceCase.attributes[key] : undefined;
    if (value !== wanted) return mismatch(`the attribute "${key}"`, wanted, value);
  }
  return undefined;
}

function mismatch(what: string, wanted: unknown, value: unknown): string {
  return `It needs ${what} to be ${JSON.stringify(wanted)}, and it is ${JSON.stringify(value) ?? 'absent'}.`;
}

/** The draw depends on an id alone, so it repeats, and a smaller sample lies inside a larger one. */
export function isSampled({ per, sample }: Monitor, traceId: string, sessionId = ''): boolean {
  return sample === 1 || fractionOf(per === 'session' ? `session:${capName(sessionId)}` : traceId) < sample;
}

function draw(monitor: Monitor, traceId: string, { sessionId }: TraceCase): Selection {
  const covers = monitor.per === 'session' ? "It covers this case's session" : 'It covers this case';
  if (monitor.sample === 1) return { monitor, outcome: 'sampled', reason: `${covers}.` };
  const share = `${Number((monitor.sample * 100).toPrecision(6))}%`;
  return isSampled(monitor, traceId, sessionId)
    ? { monitor, outcome: 'sampled', reason: `${covers}, which is in its ${share} sample.` }
    : { monitor, outcome: 'unsampled', reason: `${covers}, which is not in its ${share} sample.` };
}

export const WHEN_CALLER: CodeCaller<NonNullable<Monitor['when']>, TraceCase, boolean> = {
  name: 'when',
  call(when, traceCase) {
    const copy = Object.entries(traceCase).map(([name, value]) => [name, copyField(name, value)]);
    const result = when(Object.fromEntries(copy) as TraceCase);
    return isThenable(result) ? Promise.resolve(result).then(Boolean) : Boolean(result);
  },
};

function applyWhen(selection: Selection, result: Guarded<boolean> | undefined): void {
  if (result?.ok && !result.value) {
    selection.outcome = 'ignored';
    selection.reason = 'Its `when` did not return true for this case.';
  } else if (result?.ok === false && selection.outcome === 'sampled') {
    selection.outcome = 'failed';
    selection.reason = `The monitor's \`when\` failed: ${messageOf(result.error)}`;
  }
}

/** For each case, one selection per monitor. */
export async function selectCases(
  cases: { traceId: string; traceCase: TraceCase }[],
  monitors: Monitor[],
): Promise<Selection[][]> {
  const asked = new Map<NonNullable<Monitor['when']>, { selection: Selection; traceCase: TraceCase }[]>();
  const selections = cases.map(({ traceId, traceCase }) =>
    monitors.map((monitor): Selection => {
      const reason = whyIgnored(monitor, traceCase);
      if (reason !== undefined) return { monitor, outcome: 'ignored', reason };
      const selection = draw(monitor, traceId, traceCase);
      if (monitor.when) addTo(asked, monitor.when, { selection, traceCase });
      return selection;
    }),
  );
  await Promise.all(
    Array.from(asked, async ([when, items]) => {
      const results = await callUserCode(
        WHEN_CALLER,
        when,
        items.map(({ traceCase }) => traceCase),
        { settings: undefined },
      );
      items.forEach(({ selection }, index) => applyWhen(selection, results[index]));
    }),
  );
  return selections;
}
