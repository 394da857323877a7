// Says how two sets of cases differ, and what goes with that. It reads nothing and asks no model.
import { formatInterval, formatPercent } from '../scores/format.js';
import { sum } from '../stats/intervals.js';
import { plural } from '../support/text.js';
import { MIN_SHARE } from './causes.js';
import { MIN_SIDE } from './change-point.js';
import {
  allRows,
  type BySide,
  type DiagnosedCase,
  type Difference,
  differenceOf,
  toCohorts,
} from './cohorts.js';
import type { Diagnosis, Finding, SideName } from './diagnosis.js';
import { groupFailures, MAX_FAILURES } from './failures.js';
import { explain, type Explanation } from './findings.js';
import { type Outcome, WORDS } from './outcome.js';
import { roughly } from './wording.js';

export interface Question {
  outcome: Outcome;
  /** The baseline's cases and the candidate's, with a value or without. */
  sides: BySide<DiagnosedCase[]>;
  names: BySide<SideName>;
  /** Cases from before both sides, which only say when an error was first seen. */
  earlier?: DiagnosedCase[];
}

export type Answer = Omit<Diagnosis, 'exact'>;

export const hasValue = ({ value }: DiagnosedCase): boolean => value !== undefined;
const both = <A, B>([a, b]: BySide<A>, map: (each: A) => B): [B, B] => [map(a), map(b)];

export function withoutFindings({
  outcome,
  sides,
  earlier,
}: Omit<Question, 'names'>): Omit<Answer, 'verdict' | 'summary'> {
  const failures = groupFailures(sides, earlier);
  return {
    metric: outcome.name,
    baseline: undefined,
    candidate: undefined,
    difference: null,
    interval: null,
    findings: [],
    unexplained: null,
    otherChanges: [],
    failures: failures.slice(0, MAX_FAILURES),
    warnings:
      failures.length > MAX_FAILURES
        ? [`Of ${plural(failures.length, 'kind')} of error, ${MAX_FAILURES} are listed.`]
        : [],
  };
}

function summarise(
  { outcome, names }: Question,
  { sides, difference, interval, isClear }: Difference,
): string {
  const { format, formatChange, subject } = WORDS[outcome.kind];
  const [was, is] = [0, 1].map((side) => `${format(sides[side]?.mean ?? 0)} ${names[side]?.label}`);
  const range = `The difference is ${formatChange(difference)} (95% interval ${formatInterval(interval, formatChange).replace(' points to', ' to')})`;
  return isClear
    ? `${subject(outcome.name)} ${difference < 0 ? 'fell' : 'rose'} from ${was} to ${is}. ${range}.`
    : `${subject(outcome.name)} is ${was}, and ${is}. ${range}, which may be chance.`;
}

/** Cases that a fault keeps from being scored leave the mean, and can hide that fault. */
function warnOfUnscored({ outcome, sides }: Question): string[] {
  const [was, is] = both(sides, (cases) => cases.filter(hasValue).length / cases.length);
  const error = Math.sqrt((was * (1 - was)) / sides[0].length + (is * (1 - is)) / sides[1].length);
  if (!(Math.abs(is - was) >= Math.max(0.03, 3 * error))) return [];
  return [
    `${formatPercent(is)} of the candidate's cases have a value of \`${outcome.name}\`, and ${formatPercent(was)} of the baseline's. The others are in neither mean. If they failed, diagnose \`errors\` too.`,
  ];
}

function conclude(
  { drafts, whole, isRestClear, withSteps, otherChanges }: Explanation,
  total: Difference,
  outcome: Outcome,
): Pick<Answer, 'findings' | 'unexplained' | 'conclusion'> {
  const noun = total.difference < 0 ? 'drop' : 'rise';
  const kept = drafts.filter(({ effect }) => effect >= MIN_SHARE * whole).sort((a, b) => b.effect - a.effect);
  // Something else may have moved the other way, so the effects can add up to more than the difference.
  const scale = Math.max(whole, sum(kept.map(({ effect }) => effect)));
  const isOnlyMix = kept.length > 0 && kept.every(({ kind }) => kind === 'mix') && !isRestClear;
  const findings = kept.map(({ effect, isUntested, ...finding }): Finding => {
    const explains = effect / scale;
    const share = isUntested
      ? `Too few cases are left to compare with, so this may account for ${roughly(explains)} of the ${noun}, but so may any other change.`
      : total.isClear
        ? `This accounts for ${roughly(explains)} of the ${noun}.`
        : `By itself, this moves the mean by about ${WORDS[outcome.kind].formatChange(effect)}.`;
    return { ...finding, text: `${finding.text} ${share}`, explains };
  });
  if (!total.isClear)
    return {
      findings,
      unexplained: null,
      conclusion: findings.length > 0 ? undefined : 'Nothing stands out.',
    };
  const unexplained = Math.max(0, 1 - sum(findings.map(({ explains }) => explains)));
  const conclusion = [
    findings.length === 0
      ? `Nothing stands out: ${withSteps ? 'no step and ' : ''}no group goes with the ${noun} more than chance would explain.`
      : unexplained < 0.025
        ? `Next to none of the ${noun} stays unexplained.`
        : `Of the ${noun}, ${roughly(unexplained)} stays unexplained${isRestClear ? '' : ', which may be chance'}.`,
    isOnlyMix && 'For the same mix of cases, the app does about as it did.',
    unexplained > 0.5 &&
      otherChanges.some(({ isUntested }) => isUntested) &&
      'Look first at what changed in all cases at once, since no comparison of cases can clear that.',
  ];
  return { findings, unexplained, conclusion: conclusion.filter(Boolean).join(' ') };
}

export function diagnose(question: Question): Answer {
  const { outcome, names } = question;
  const scored = both(question.sides, (cases) => cases.filter(hasValue));
  const cohorts = toCohorts(scored);
  const total = differenceOf(cohorts, allRows(cohorts));
  const [baseline, candidate] = ([0, 1] as const).map((side) => {
    const { count, mean } = total.sides[side];
    return { ...names[side], cases: count, mean: count > 0 ? mean : null };
  });
  const plain = withoutFindings(question);
  const warnings = [...warnOfUnscored(question), ...plain.warnings];
  const figures = {
    ...plain,
    baseline,
    candidate,
    difference: Number.isNaN(total.difference) ? null : total.difference,
    interval: total.interval,
    warnings,
  };
  if (total.sides.some(({ count, clusters }) => count < MIN_SIDE || clusters < MIN_SIDE / 4)) {
    const [was, is] = [0, 1].map(
      (side) => `${plural(total.sides[side]?.count ?? 0, 'case')} ${names[side]?.label}`,
    );
    const summary = `There are too few cases to diagnose: \`${outcome.name}\` has a value on ${was}, and on ${is}. Each side needs ${MIN_SIDE}, from ${MIN_SIDE / 4} sessions or more.`;
    return { ...figures, verdict: 'too-few', summary };
  }

  const known = both(scored, (cases) => cases.filter(({ steps }) => steps !== undefined));
  const withSteps = known.every(
    ({ length }, side) => length >= Math.max(MIN_SIDE, (scored[side]?.length ?? 0) / 2),
  );
  const unknown = cohorts.cases.length - known[0].length - known[1].length;
  if (unknown > 0) {
    const advice =
      names[0].runId === undefined
        ? '`tracegrade backfill --no-metrics` adds them to traces that an earlier version stored.'
        : 'A row has them while its trace is stored.';
    warnings.push(
      `The steps of ${plural(unknown, 'case')} are not known, so ${withSteps ? 'the findings leave those out' : 'only groups were looked at'}. ${advice}`,
    );
  }
  const isByRelease = names[0].release !== undefined;
  const explanation = explain(withSteps && unknown > 0 ? toCohorts(known) : cohorts, outcome, {
    withSteps,
    withRelease: !isByRelease,
  });
  const isBetter = total.difference > 0 === (outcome.direction === 'higher');
  return {
    ...figures,
    verdict: total.isClear ? (isBetter ? 'better' : 'worse') : 'no-clear-change',
    summary: summarise(question, total),
    ...conclude(explanation, total, outcome),
    otherChanges: explanation.otherChanges.map(({ isUntested, ...change }) => change),
  };
}

export function diagnoseReleases(outcome: Outcome, cases: DiagnosedCase[], releases: BySide<string>): Answer {
  return diagnose({
    outcome,
    sides: both(releases, (release) => cases.filter((each) => each.release === release)),
    names: both(releases, (release) => ({ label: `in release ${release}`, release })),
  });
}
