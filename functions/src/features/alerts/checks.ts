import type { CatalogueMetric } from '../../core/metrics/catalogue.js';
import type { AlertRule } from '../../core/monitors/alert-rules.js';
import type { Monitor } from '../../core/monitors/monitor.js';
import { COST } from '../../core/prices/cost.js';
import { belongsTo } from '../../core/scores/keys.js';
import { digest } from '../../core/support/hash.js';
import type { AlertSubject } from './alert.js';

/** One thing that can fire. */
export interface AlertCheck extends Pick<AlertRule, 'window' | 'min' | 'max' | 'minScores'> {
  subject: AlertSubject;
  /** Absent for a check of cost or feedback, which `subject.metric` then names. */
  scorer?: Pick<CatalogueMetric, 'name' | 'version'>;
}

/** Rules that ask the same of the same flow share a check, so that one outage is one alert. */
export function alertChecksOf(monitors: Monitor[]): AlertCheck[] {
  const checks = monitors.flatMap((monitor) =>
    (monitor.alert ?? []).flatMap((rule) => checksOfRule(monitor, rule)),
  );
  return [...new Map(checks.map((check) => [check.subject.id, check])).values()];
}

function checksOfRule({ flow, metrics }: Monitor, rule: AlertRule): AlertCheck[] {
  const { min, max, maxCost, minCoverage, minScores, window, silence = window } = rule;
  const check = (
    condition: AlertSubject['condition'],
    limits: Omit<AlertCheck, 'subject' | 'scorer'>,
    scorer?: CatalogueMetric,
    metric = scorer && (rule.metric ?? scorer.name),
  ): AlertCheck => {
    const id = digest(JSON.stringify([condition, flow, metric, limits.window, limits.min, limits.max]), 16);
    return { subject: { id, condition, flow, metric }, ...limits, scorer };
  };
  const watched = metrics.filter(({ name }) => rule.metric === undefined || belongsTo(rule.metric, name));
  const scorers = watched.length > 0 ? watched : [undefined];
  // Few users give feedback, so its coverage says nothing. That of cost is the share of cases that have a price.
  const hasCoverage = minCoverage > 0 && (watched.length > 0 || rule.metric === COST);
  return [
    ...scorers.flatMap((scorer) => [
      ...((min ?? max) === undefined
        ? []
        : [check('threshold', { window, minScores, min, max }, scorer, rule.metric)]),
      ...(hasCoverage
        ? [check('coverage', { window, minScores, min: minCoverage }, scorer, rule.metric)]
        : []),
    ]),
    ...(maxCost === undefined ? [] : [check('spend', { window, minScores: 0, max: maxCost })]),
    ...(silence ? [check('silence', { window: silence, minScores: 0 })] : []),
  ];
}
