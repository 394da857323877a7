// The number that each case gives to a diagnosis.
import type { DiagnosedCase } from '../../core/diagnosis/cohorts.js';
import { type Outcome, OWN_OUTCOMES } from '../../core/diagnosis/outcome.js';
import { FEEDBACK } from '../../core/scores/feedback.js';
import { belongsTo, findScore, scoreKey } from '../../core/scores/keys.js';
import type { Score } from '../../core/scores/score.js';
import { sum } from '../../core/stats/intervals.js';
import { InputError } from '../../core/support/errors.js';
import { plural, suggest } from '../../core/support/text.js';

interface Figures {
  failed: boolean;
  latencyMs?: number;
  cost?: number;
  scores: Score[];
}

export interface ValueReader {
  /** Sets the case's value, if it has one. */
  read(target: DiagnosedCase, from: Figures): void;
  /** Called once all cases are read. */
  finish(): { outcome: Outcome; warnings: string[] };
}

export function ownOutcome(name: string): Outcome | undefined {
  const kind = Object.hasOwn(OWN_OUTCOMES, name) ? OWN_OUTCOMES[name] : undefined;
  return kind && { name, kind, direction: 'lower' };
}

export function readOwn(outcome: Outcome): ValueReader {
  return {
    read(target, { failed, latencyMs, cost }) {
      target.value = outcome.kind === 'errors' ? Number(failed) : outcome.kind === 'cost' ? cost : latencyMs;
    },
    finish: () => ({ outcome, warnings: [] }),
  };
}

/** `key` is how the scores are stored, and `name` what the user called them. */
export function readScores(name: string, key: string, direction: Outcome['direction']): ValueReader {
  const versions = new Map<string, { latest: number; cases: DiagnosedCase[]; types: Set<string> }>();
  const parts = new Set<string>();
  let hasCategories = false;

  function read(target: DiagnosedCase, { scores }: Figures): void {
    // Several users may have given feedback on one case.
    const own = key.startsWith(FEEDBACK)
      ? scores.filter((score) => scoreKey(score) === key)
      : [findScore(scores, key) ?? []].flat();
    if (own.length === 0)
      for (const score of scores) if (belongsTo(scoreKey(score), key)) parts.add(scoreKey(score));
    const [first] = own;
    if (first?.value === undefined) return;
    const values = own.flatMap(({ value, passed }) => (typeof value === 'string' ? passed : value) ?? []);
    if (values.length === 0) return void (hasCategories = true);
    target.value = sum(values.map(Number)) / values.length;
    let version = versions.get(first.version);
    if (!version) versions.set(first.version, (version = { latest: 0, cases: [], types: new Set() }));
    version.latest = Math.max(version.latest, target.time);
    version.cases.push(target);
    version.types.add(typeof first.value);
  }

  function finish(): ReturnType<ValueReader['finish']> {
    const [newest, ...older] = [...versions.values()].sort((a, b) => b.latest - a.latest);
    if (!newest && hasCategories)
      throw new InputError(
        `metric: "${name}" gives categories and has no pass rule, so it can neither fall nor rise.`,
      );
    if (!newest && parts.size > 0)
      throw new InputError(`metric: "${name}" gives several scores. ${suggest(name, [...parts].sort())}`);
    // A change of the metric would pass for a change of the app.
    const outdated = older.flatMap(({ cases }) => cases);
    for (const each of outdated) each.value = undefined;
    const types = newest?.types ?? new Set();
    const isPass = types.has('string') || (types.has('boolean') && direction === 'higher');
    const kind = types.has('number') ? 'mean' : isPass ? 'passes' : 'flags';
    return {
      outcome: { name, kind, direction: kind === 'passes' ? 'higher' : direction },
      warnings:
        outdated.length === 0
          ? []
          : [
              `Another version of \`${name}\` scored ${plural(outdated.length, 'case')}, and those scores are left out. Score those cases again to compare them.`,
            ],
    };
  }

  return { read, finish };
}
