import { COST, costScore } from '../../core/prices/cost.js';
import { belongsTo, scoreKey } from '../../core/scores/keys.js';
import { groupBy } from '../../core/support/collections.js';
import { type Database, isConflict } from '../../platform/firestore/database.js';
import type { Services } from '../../platform/services.js';
import type { IndexedCase } from '../case-index/entry.js';
import { openIndex, scanIndex } from '../case-index/read.js';
import { readRollups } from '../rollups/store/rollups.js';
import { byPlace, type Place } from '../traces/cursor.js';
import { createMatcher, type TraceFilter } from '../traces/filter.js';
import type { AlertEvent } from './alert.js';
import { type AlertCheck, alertChecksOf } from './checks.js';
import { deliverAlerts, isUndelivered } from './deliver.js';
import { findCause } from './finding.js';
import { type AlertReading, nextState, takeReading, windowStart } from './readings.js';
import { readAlerts, type StoredAlerts } from './store.js';

const EVENTS_KEPT = 200;
/** When many alerts fire at once, the later ones go without a finding, so that all are sent within the sweep's minute. */
const DIAGNOSING_MS = 15_000;

/** Checks every alert, and delivers what has fired or recovered. With no alert configured, it reads nothing. */
export async function sweepAlerts(services: Services, now = Date.now()): Promise<void> {
  const { config, db, pace } = services;
  const checks = alertChecksOf(config.monitors);
  if (checks.length === 0) return;
  // Read before the rollups, so that a slow sweep with older figures cannot undo a newer one's decision.
  const { value: stored, save } = await readAlerts(db);
  const { states, events } = await decide(services, checks, stored, now);
  const delivering = stored.leaseUntil <= now && events.some(isUndelivered);
  const changed =
    states.length !== stored.states.length || states.some((state) => !stored.states.includes(state));
  if (!changed && !delivering) return;
  try {
    await save({ states, events, leaseUntil: delivering ? now + pace.overdueMs : stored.leaseUntil });
  } catch (error) {
    if (isConflict(error)) return;
    throw error;
  }
  if (delivering) await deliverAlerts(services, events.filter(isUndelivered), now);
}

async function decide(
  services: Services,
  checks: AlertCheck[],
  stored: StoredAlerts,
  now: number,
): Promise<Omit<StoredAlerts, 'leaseUntil'>> {
  const { db } = services;
  const states = [];
  const deadline = Date.now() + DIAGNOSING_MS;
  const events: AlertEvent[] = [...stored.events];
  for (const [name, ofFlow] of groupBy(checks, ({ subject }) => subject.flow)) {
    const flow = name === '*' ? undefined : name;
    const from = Math.min(...ofFlow.map((check) => windowStart(check, now)));
    // The end keeps out traces from a clock that runs ahead, which would hide a silence.
    const rollups = await readRollups(db, 'hour', { flow, from, to: now + 1, by: 'flow' });
    for (const check of ofFlow) {
      const reading = takeReading(check, rollups, now);
      const before = stored.states.find(({ id }) => id === check.subject.id);
      const after = nextState(check, before, reading, now);
      const firing = after.status === 'firing';
      if (firing === (before?.status === 'firing')) {
        states.push(after);
        continue;
      }
      const { cause, evidence } = reading;
      const finding =
        evidence && Date.now() < deadline ? await findCause(services, flow, evidence, now) : undefined;
      const message = finding ? `${reading.message} ${finding.text}` : reading.message;
      states.push({ ...after, message });
      events.push({
        ...check.subject,
        status: firing ? 'firing' : 'recovered',
        at: now,
        message,
        cause,
        finding,
        traceIds: evidence
          ? await findWorstTraces(db, { flow, from: windowStart(check, now) }, evidence)
          : [],
        delivery: 'new',
      });
    }
  }
  return { states, events: events.slice(-EVENTS_KEPT) };
}

type Evidence = NonNullable<AlertReading['evidence']>;

const TRACES_LINKED = 3;

/** The worst of the window. They are looked for once, when an alert fires. */
export async function findWorstTraces(
  db: Database,
  window: Pick<TraceFilter, 'flow' | 'from'>,
  evidence: Evidence,
): Promise<string[]> {
  const match = createMatcher({ ...window, origin: 'production', withSessions: true });
  let worst: Place[] = [];
  await scanIndex(await openIndex(db), window, (entry) => {
    const amounts = match(entry)?.flatMap((each) => badnessOf(each, evidence)) ?? [];
    if (amounts.length === 0) return;
    const badness = amounts.reduce((a, b) => Math.max(a, b));
    worst = [...worst, { time: entry.time, traceId: entry.traceId, badness }]
      .sort(byPlace)
      .slice(0, TRACES_LINKED);
  });
  return worst.map(({ traceId }) => traceId);
}

function badnessOf(each: IndexedCase, { key, worst }: Evidence): number[] {
  const own = each.scores.filter((score) => belongsTo(key, scoreKey(score)));
  return (own.length === 0 && key === COST ? [costScore(each)] : own).flatMap((score) => {
    if (worst !== 'low' && worst !== 'high') return score.code === worst ? 0 : [];
    if (score.value === undefined || typeof score.value === 'string') return [];
    return worst === 'high' ? Number(score.value) : -Number(score.value);
  });
}
