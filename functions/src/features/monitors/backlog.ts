import { z } from 'zod';
import { budgetHold, dayOf } from '../../core/judges/billing/budget.js';
import { plural } from '../../core/support/text.js';
import { formatUtc } from '../../core/support/time.js';
import { explainFault } from '../../platform/faults.js';
import { countJobs, findJobs, findLines, FIRST_LINE, PARKED, WAITING } from '../../platform/jobs/store.js';
import { PARKED_ADVICE } from '../../platform/jobs/sweep.js';
import type { Services } from '../../platform/services.js';
import { readPause, readSpend } from '../budget/store/spend.js';
import { blockJobs, traceJobs } from './jobs.js';
import { lineOf } from './outages.js';
import { readOutages } from './store.js';

const MAX_LISTED = 100;
/** By this age, spans have been through two sweeps and are still not scored. */
const LATE_MS = 120_000;

/** One thing that keeps scores from being current. */
export const waitSchema = z.object({
  cause: z.enum(['behind', 'parked', 'paused', 'budget', 'rate-limit', 'outage', 'catching-up', 'unknown']),
  traces: z.number().optional(),
  blocks: z.number().optional().describe('Stored requests whose spans are on no trace yet.'),
  since: z.number().optional(),
  message: z.string().describe('What waits, why, and since when.'),
  advice: z.string(),
});
export type Wait = z.infer<typeof waitSchema>;

export const backlogSchema = z.object({
  now: z.number(),
  /** When the oldest spans that are on no record yet were received. */
  waitingSince: z.number().optional(),
  /** The first 100 of each. Their numbers are in `waits`. */
  parked: z.object({ blocks: z.array(z.string()), traces: z.array(z.string()) }),
  waits: z.array(waitSchema),
});

const CATCHING_UP = { cause: 'catching-up', advice: 'Nothing needs doing.' } as const;

/** The traces that wait for a judge, by what they wait for. */
async function judgeWaits({ config, db }: Services): Promise<Wait[]> {
  const lines = await findLines(db, traceJobs);
  if (lines.length === 0) return [];
  const [outages, pause, [today]] = await Promise.all([
    readOutages(db),
    readPause(db),
    readSpend(db, [dayOf(Date.now())]),
  ]);
  const count = async (from: number, to = from): Promise<{ traces: number; subject: string }> => {
    const traces = await countJobs(db, traceJobs, [from, to]);
    return { traces, subject: `The judged scores of ${plural(traces, 'trace')} are missing` };
  };
  // A pause or a spent budget holds every line, and no model is tried meanwhile.
  if (pause || budgetHold(config.budget, 'monitors', today)) {
    const { traces, subject } = await count(FIRST_LINE, WAITING);
    if (pause) {
      const message = `${subject}: monitors have been paused since ${formatUtc(pause.at)}.`;
      return [
        { cause: 'paused', traces, since: pause.at, message, advice: 'Run `tracegrade monitors resume`.' },
      ];
    }
    const message = `${subject}: the monitors' budget for ${today?.day} is spent.`;
    const advice =
      "It renews at 00:00 UTC. If this happens daily, raise the monitors' limit in `budget`, or lower `sample`.";
    return [{ cause: 'budget', traces, message, advice }];
  }
  return Promise.all(
    lines.map(async (line): Promise<Wait> => {
      const { traces, subject } = await count(line);
      const outage = outages.find(({ id, endedAt }) => lineOf(id) === line && !endedAt);
      if (!outage) return { ...CATCHING_UP, traces, message: `${subject}: the judge is catching up.` };
      const { cause, since, model, failure } = outage;
      const remedy =
        cause === 'outage'
          ? "Check the provider's status and the judge's address."
          : 'If this lasts, raise the quota, or lower `budget.concurrency` or `sample`.';
      const message = `${subject}: the judge ${model} ${failure}, since ${formatUtc(since)}.`;
      return {
        cause,
        traces,
        since,
        message,
        advice: `${remedy} They are judged as soon as it answers again.`,
      };
    }),
  );
}

export async function readBacklog(services: Services): Promise<z.infer<typeof backlogSchema>> {
  const { db } = services;
  const now = Date.now();
  const [owed, blocks, traces, waits] = await Promise.all([
    findJobs<{ receivedAt: number }>(db, blockJobs, [0, PARKED - 1], 10),
    findJobs(db, blockJobs, [PARKED, PARKED], MAX_LISTED),
    findJobs(db, traceJobs, [PARKED, PARKED], MAX_LISTED),
    judgeWaits(services),
  ]);
  const since = owed.length > 0 ? Math.min(...owed.map(({ fields }) => fields.receivedAt)) : undefined;
  if (since !== undefined && now - since > LATE_MS) {
    const count = await countJobs(db, blockJobs, [0, PARKED - 1]);
    const message = `Scoring is behind: the spans of ${plural(count, 'block')} wait, the oldest since ${formatUtc(since)}.`;
    waits.push({
      cause: 'behind',
      blocks: count,
      since,
      message,
      advice:
        'Look for errors in the log of evaluateTraces. If there are none, raise `deployment.maxInstances`.',
    });
  }
  if (blocks.length + traces.length > 0) {
    const [ofBlocks, ofTraces] = await Promise.all([
      countJobs(db, blockJobs, [PARKED, PARKED]),
      countJobs(db, traceJobs, [PARKED, PARKED]),
    ]);
    const what = [
      ofTraces > 0 ? plural(ofTraces, 'trace') : [],
      ofBlocks > 0 ? `${plural(ofBlocks, 'block')} of spans` : [],
    ].flat();
    waits.push({
      cause: 'parked',
      traces: ofTraces,
      blocks: ofBlocks,
      message: `The scores of ${what.join(' and ')} are missing: they were parked after failing repeatedly.`,
      advice: PARKED_ADVICE,
    });
  }
  return {
    now,
    waitingSince: since,
    parked: { blocks: blocks.map(({ id }) => id), traces: traces.map(({ id }) => id) },
    waits,
  };
}

const latest = new WeakMap<Services, { until: number; waits: Promise<Wait[]> }>();

/** Anyone may ask for the server's health, so however often they do, the answer is read only twice a sweep. */
export function recentWaits(services: Services): Promise<Wait[]> {
  const known = latest.get(services);
  if (known && known.until > Date.now()) return known.waits;
  const waits = readBacklog(services).then(
    (backlog) => backlog.waits,
    (error: unknown): Wait[] => [
      {
        cause: 'unknown',
        message: `What waits could not be read. ${explainFault(error)}`,
        advice: 'Run `tracegrade doctor`.',
      },
    ],
  );
  latest.set(services, { until: Date.now() + services.pace.sweepEveryMs / 2, waits });
  return waits;
}
