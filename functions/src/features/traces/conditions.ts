// What a name in a filter, an order or a breakdown stands for, and whether a case meets a condition on it.
import { capName } from '../../core/cases/record.js';
import type { Operator } from '../../core/filters/condition.js';
import { FEEDBACK } from '../../core/scores/feedback.js';
import { scoreKey } from '../../core/scores/keys.js';
import type { Score, ScoreValue } from '../../core/scores/score.js';
import { own } from '../../core/support/json.js';
import type { IndexedCase } from '../case-index/entry.js';

export const TEXT_FIELDS = ['flow', 'release', 'label', 'model', 'userId', 'sessionId'] as const;
export const NUMBER_FIELDS = ['cost', 'latencyMs', 'inputTokens', 'outputTokens'] as const;

export type Subject =
  | { kind: 'text'; name: (typeof TEXT_FIELDS)[number] }
  | { kind: 'number'; name: (typeof NUMBER_FIELDS)[number] }
  | { kind: 'dimension'; name: string }
  /** `name` is a score's key, or a metric's name for all of its scores. */
  | { kind: 'score'; name: string; direction: 'higher' | 'lower' };

export interface Condition {
  subject: Subject;
  operator: Operator;
  text: string | undefined;
  /** The text as a number, where it is one. True is 1, and false 0. */
  number: number | undefined;
}

export function feedbackSubject(name?: string): Subject {
  return { kind: 'score', name: scoreKey({ metric: FEEDBACK, name }), direction: 'higher' };
}

export function scoresNamed(name: string, scores: Score[]): Score[] {
  return scores.filter(
    (score) => score.metric === name || (score.name !== undefined && scoreKey(score) === name),
  );
}

/** One value at most, but for a metric of several scores, and for feedback from several users. */
export function valuesOf(subject: Subject, each: IndexedCase): ScoreValue[] {
  if (subject.kind === 'score')
    return scoresNamed(subject.name, each.scores).flatMap(({ value }) => value ?? []);
  const value =
    subject.kind === 'dimension'
      ? (own(each.dimensions, subject.name) as string | undefined)
      : each[subject.name];
  return value === undefined ? [] : [value];
}

function compare(value: ScoreValue, { operator, text = '', number = NaN }: Condition): boolean {
  if (operator === '=' || operator === '!=') {
    const equals =
      typeof value === 'string' ? value === text || value === capName(text) : Number(value) === number;
    return equals === (operator === '=');
  }
  const found = Number(value);
  if (found === number) return operator.endsWith('=');
  return operator.startsWith('<') ? found < number : found > number;
}

export function meetsCondition(each: IndexedCase, condition: Condition): boolean {
  const { subject, operator, text } = condition;
  const values = valuesOf(subject, each);
  if (text === undefined) return (values.length === 0) === (operator === '=');
  // A case of no tenant is not acme's. But a score or a cost that is missing is not known to differ from anything.
  if (values.length === 0)
    return operator === '!=' && (subject.kind === 'text' || subject.kind === 'dimension');
  return values.some((value) => compare(value, condition));
}

/** Larger for a case that did worse. Undefined if the case has no such number. */
export function badnessOf(subject: Subject, each: IndexedCase): number | undefined {
  const sign = subject.kind === 'score' && subject.direction === 'higher' ? -1 : 1;
  const amounts =
    subject.kind === 'score'
      ? // Categories have no order, but a pass rule tells the bad ones.
        scoresNamed(subject.name, each.scores).flatMap(({ value, passed }) => {
          if (typeof value === 'string') return passed === undefined ? [] : Number(!passed);
          return value === undefined ? [] : sign * Number(value);
        })
      : valuesOf(subject, each).map(Number);
  return amounts.length > 0 ? Math.max(...amounts) : undefined;
}
