import { hasError, unpackSteps } from '../cases/summary/summary.js';
import type { BySide, DiagnosedCase } from './cohorts.js';
import { type Failure, SIDES } from './diagnosis.js';

export const MAX_FAILURES = 50;
const EXAMPLES = 3;
const UNKNOWN = '(This case was stored without its steps.)';

function errorsOf({ steps, failed, flow }: DiagnosedCase): [step: string, message: string][] {
  if (steps === undefined || !hasError(steps)) return failed ? [[flow, UNKNOWN]] : [];
  return unpackSteps(steps).steps.flatMap(({ name, error }) =>
    error === undefined ? [] : [[name || flow, error] as [string, string]],
  );
}

/** Groups errors by their step and masked message. `earlier` cases count only towards when each was first seen. */
export function groupFailures(sides: BySide<DiagnosedCase[]>, earlier: DiagnosedCase[] = []): Failure[] {
  const groups = new Map<string, Failure>();
  for (const [at, side] of SIDES.entries()) {
    for (const each of (sides[at] ?? [])
      .filter((one) => one.failed || hasError(one.steps ?? ''))
      .sort((a, b) => a.time - b.time)) {
      for (const [step, message] of errorsOf(each)) {
        const key = `${step}\n${message}`;
        const times = { firstSeen: each.time, lastSeen: each.time };
        const group = groups.get(key) ?? {
          step,
          message,
          count: 0,
          baseline: 0,
          candidate: 0,
          caught: 0,
          ...times,
          examples: [],
        };
        groups.set(key, group);
        group.count++;
        group[side]++;
        if (!each.failed) group.caught++;
        group.firstSeen = Math.min(group.firstSeen, each.time);
        group.lastSeen = Math.max(group.lastSeen, each.time);
        if (each.traceId && !group.examples.includes(each.traceId))
          group.examples = [each.traceId, ...group.examples].slice(0, EXAMPLES);
      }
    }
  }
  for (const each of earlier) {
    for (const [step, message] of errorsOf(each)) {
      const group = groups.get(`${step}\n${message}`);
      if (group) group.firstSeen = Math.min(group.firstSeen, each.time);
    }
  }
  const growthOf = ({ baseline, candidate }: Failure): number =>
    candidate / (sides[1].length || 1) - baseline / (sides[0].length || 1);
  return [...groups.values()].sort((a, b) => growthOf(b) - growthOf(a) || b.count - a.count);
}
