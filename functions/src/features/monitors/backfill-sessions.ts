import pMap from 'p-map';
import type { Monitor } from '../../core/monitors/monitor.js';
import type { RunJobs } from '../../core/monitors/score-traces.js';
import type { ScoreState } from '../../core/scores/score.js';
import { recordIdOf } from '../../core/sessions/session.js';
import { canonicalJson } from '../../core/support/json.js';
import type { Services } from '../../platform/services.js';
import { readSessionRecords, turnRecords } from '../sessions/load.js';
import { monitoredSessions } from '../sessions/membership.js';
import { isSessionRecord, rescoreSession } from '../sessions/score.js';
import { createMatcher, matchRecord, type TraceFilter } from '../traces/filter.js';
import { emptyRecord, type TraceRecord } from '../traces/record.js';
import { readRecords } from '../traces/store/records.js';
import { updateRecords } from '../traces/store/update-records.js';
import { withCases } from './advance.js';

interface SessionBackfill {
  monitors: Monitor[];
  filter: TraceFilter;
  run: RunJobs;
  redo?: ScoreState;
  dryRun?: boolean;
}

/** Scores the sessions of a page of traces, each with all of its turns, and gives their records as they are then. */
export async function backfillSessions(
  services: Services,
  page: TraceRecord[],
  { filter, dryRun, ...scoring }: SessionBackfill,
): Promise<TraceRecord[]> {
  const { db } = services;
  const keys =
    monitoredSessions(
      page.flatMap(({ cases }) => cases),
      scoring.monitors,
    ) ?? [];
  const onPage = new Set(page.map(({ traceId }) => traceId));
  const match = createMatcher(filter);

  async function rescored(
    stored: TraceRecord | undefined,
    { scope, sessionId }: (typeof keys)[number],
  ): Promise<TraceRecord | undefined> {
    const key = { scope, sessionId };
    const found = await readSessionRecords(db, sessionId);
    // A session may lie on many pages. It is scored, and counted in an estimate, with the newest turn that is asked for.
    const newest = turnRecords(found, key).find((record) => matchRecord(record, match));
    if (!newest || (!onPage.has(newest.traceId) && filter.q === undefined)) return undefined;
    const before = isSessionRecord(stored) ? stored : emptyRecord(recordIdOf(key), newest.expireAt);
    const next = await rescoreSession(
      services,
      { ...before, session: { ...before.session, ...key } },
      { ...scoring, found },
    );
    // Scores of the metrics that it did not apply stay, and so does a job that the other monitors are owed.
    const cases = next.cases.map((each) => {
      const kept = before.cases[0]?.scores.filter(
        ({ metric }) => !each.scores.some((score) => score.metric === metric),
      );
      return { ...each, scores: [...(kept ?? []), ...each.scores] };
    });
    const extractAt = before.extractAt ?? next.extractAt;
    if (extractAt === before.extractAt && canonicalJson(cases) === canonicalJson(before.cases))
      return undefined;
    return withCases({ ...next, extractAt }, cases, services, {});
  }

  const records = await pMap(
    keys,
    async (key) => {
      const ids = [recordIdOf(key)];
      if (!dryRun) return updateRecords(db, ids, async ([lookup]) => [await rescored(lookup?.record, key)]);
      await rescored((await readRecords(db, ids))[0], key);
      return [];
    },
    { concurrency: 4 },
  );
  return records.flat();
}
