// A misspelt name or value would match no trace, which reads as good news. So each is looked up, and refused if unknown.
import { parseCondition } from '../../core/filters/condition.js';
import type { CatalogueMetric } from '../../core/metrics/catalogue.js';
import { FEEDBACK, FEEDBACK_PREFIX, THUMBS } from '../../core/scores/feedback.js';
import { belongsTo, scoreKey, withoutAlias } from '../../core/scores/keys.js';
import type { Tally } from '../../core/scores/tally.js';
import { InputError } from '../../core/support/errors.js';
import { lazy } from '../../core/support/lazy.js';
import { cap, isBlank, suggest } from '../../core/support/text.js';
import type { Services } from '../../platform/services.js';
import { readCoveringRollups } from '../rollups/store/rollups.js';
import { type Condition, feedbackSubject, NUMBER_FIELDS, type Subject, TEXT_FIELDS } from './conditions.js';
import type { GivenFilter, TraceFilter } from './filter.js';
import { listParkedIds, listRecords } from './store/records.js';

function refuseSessionMetric(metric: CatalogueMetric | undefined): void {
  if (metric?.per !== 'session') return;
  throw new InputError(
    `"${metric.name}" scores whole sessions, and no trace has a score of it. Use the Sessions page, or \`tracegrade sessions\`.`,
  );
}

export interface Names {
  /** `place` says where the name was given, such as `sort`. */
  find(name: string, place: string): Promise<Subject>;
  /** The tallies of all scores and feedback there have been. They are read only if the config does not settle a name. */
  stored(): Promise<Tally[]>;
  withSessions: boolean;
}

/** Unless `withSessions` is given, a metric of sessions is refused: no trace has a score of it. */
export function lookUpNames({ config, db }: Services, { withSessions = false } = {}): Names {
  const stored = lazy(async () =>
    (await readCoveringRollups(db, { by: 'flow' })).flatMap(({ tallies, feedback }) => [
      ...tallies,
      ...feedback,
    ]),
  );
  const monitored = config.monitors.flatMap(({ metrics }) => metrics.map(({ name }) => name));
  const dimensions = Object.keys(config.dimensions ?? {});

  function scoreSubject(name: string): Subject {
    const metric = config.catalogue.findByKey(name);
    if (!withSessions) refuseSessionMetric(metric);
    const key = metric ? metric.name + withoutAlias(name).slice(withoutAlias(metric.name).length) : name;
    return { kind: 'score', name: key, direction: metric?.direction ?? 'higher' };
  }

  function fromConfig(name: string): Subject | undefined {
    if (dimensions.includes(name)) return { kind: 'dimension', name };
    if (monitored.includes(withoutAlias(name))) return scoreSubject(name);
    const text = TEXT_FIELDS.find((field) => field === name);
    if (text) return { kind: 'text', name: text };
    const number = NUMBER_FIELDS.find((field) => field === name);
    if (number) return { kind: 'number', name: number };
    if (name === THUMBS || name === FEEDBACK_PREFIX + THUMBS) return feedbackSubject(THUMBS);
    return name === 'feedback' ? feedbackSubject() : undefined;
  }

  async function find(name: string, place: string): Promise<Subject> {
    const configured = fromConfig(name);
    if (configured) return configured;
    const tallies = await stored();
    const score = scoreSubject(name);
    const scores = tallies.filter(({ metric }) => metric !== FEEDBACK);
    if (scores.some((tally) => belongsTo(scoreKey(tally), score.name))) return score;
    const feedback = tallies.flatMap((tally) => (tally.metric === FEEDBACK && tally.name) || []);
    const given = feedback.find((each) => each === name || FEEDBACK_PREFIX + each === name);
    if (given !== undefined) return feedbackSubject(given);
    // Until a metric has scored, nothing says what it calls its scores.
    const metric = config.catalogue.findByKey(name);
    if (metric && !scores.some((tally) => tally.metric === metric.name && tally.scored > 0)) return score;
    const known = [
      dimensions,
      monitored,
      scores.map(scoreKey),
      THUMBS,
      feedback,
      NUMBER_FIELDS,
      TEXT_FIELDS,
    ].flat();
    throw new InputError(
      `${place}: there is no dimension, field, metric or feedback "${cap(name, 80)}". ${suggest(name, [...new Set(known)])}`,
    );
  }

  return { find, stored, withSessions };
}

const TRUTH = new Map([
  ['true', 1],
  ['false', 0],
]);

async function checkCondition(written: string, names: Names): Promise<Condition> {
  const { name, operator, value: text } = parseCondition(written);
  const place = `where "${cap(written, 80)}"`;
  const subject = await names.find(name, place);
  const isNumber = text !== undefined && /^[+-]?(\d+\.?\d*|\.\d+)(e[+-]?\d+)?$/i.test(text);
  const truth = subject.kind === 'score' ? TRUTH.get(text?.toLowerCase() ?? '') : undefined;
  const condition = { subject, operator, text, number: isNumber ? Number(text) : truth };
  const isEquality = operator === '=' || operator === '!=';
  if (condition.number === undefined && (!isEquality || (subject.kind === 'number' && text !== undefined)))
    throw new InputError(`${place}: expected a number after ${operator}, such as 0.5.`);
  if (subject.kind !== 'score' || text === undefined || condition.number !== undefined) return condition;

  const given = (await names.stored()).filter(
    (tally) => tally.scored > 0 && belongsTo(scoreKey(tally), subject.name),
  );
  if (given.length === 0 || given.some(({ scored, booleans, numbers }) => scored > booleans + numbers))
    return condition;
  const kind = given.some(({ numbers }) => numbers > 0) ? 'numbers, such as 0.5' : 'true or false';
  throw new InputError(`${place}: the values of "${name}" are ${kind}.`);
}

/** A metric that has left the config is still known by its stored scores. Gives the name that its scores have. */
async function checkFailing({ config, db }: Services, failing: string, names: Names): Promise<string> {
  const metric = config.catalogue.findByKey(failing);
  if (!names.withSessions) refuseSessionMetric(metric);
  const known = metric?.name;
  if (known !== undefined) return known + withoutAlias(failing).slice(withoutAlias(known).length);
  if ((await listRecords(db, { failing }, { limit: 1 })).records.length > 0) return failing;
  const stored = (await names.stored()).flatMap(({ metric }) => (metric === FEEDBACK ? [] : metric));
  if (stored.some((metric) => belongsTo(failing, metric))) return failing;
  const monitored = config.monitors.flatMap(({ metrics }) => metrics.map(({ name }) => name));
  throw new InputError(
    `There is no metric "${failing}", and no stored score of one. ${suggest(failing, [...new Set([...monitored, ...stored])])}`,
  );
}

export async function checkFilter(
  services: Services,
  { where = [], ...filter }: GivenFilter,
  names = lookUpNames(services),
): Promise<TraceFilter> {
  const conditions = [];
  for (const written of where) conditions.push(await checkCondition(written, names));
  return {
    ...filter,
    q: isBlank(filter.q) ? undefined : filter.q,
    failing: filter.failing === undefined ? undefined : await checkFailing(services, filter.failing, names),
    conditions,
    withSessions: names.withSessions,
    traceIds: filter.has === 'parked' ? new Set(await listParkedIds(services.db)) : undefined,
  };
}

/** What "worst first" goes by. */
export async function checkSort(name: string, names: Names): Promise<Subject> {
  const subject = await names.find(name, 'sort');
  if (subject.kind === 'score' || subject.kind === 'number') return subject;
  throw new InputError(
    `sort: "${name}" has no worst. Name a metric, feedback, or one of ${NUMBER_FIELDS.join(', ')}.`,
  );
}
