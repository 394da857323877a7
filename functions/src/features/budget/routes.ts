import { z } from 'zod';
import { dailySpendSchema, dayOf, pauseSchema } from '../../core/judges/billing/budget.js';
import {
  cacheKeySchema,
  ledgerAnswerSchema,
  MAX_LEDGER_BATCH,
  paymentSchema,
} from '../../core/judges/billing/ledger.js';
import { PERIOD_MS } from '../../core/support/time.js';
import { route } from '../../platform/http/route.js';
import { storedLedger } from './ledger.js';
import { readPause, readSpend, writePause } from './store/spend.js';

const pausedSchema = z.object({
  paused: pauseSchema.optional().describe('Present while monitors are paused.'),
});

export const budgetRoutes = [
  route({
    endpoint: 'GET /api/v1/judging/spend',
    summary:
      "Judges' calls, tokens and cost for each day, today first, with the budgets and whether monitors are paused",
    role: 'read',
    query: z.object({ days: z.coerce.number<number>().int().min(1).max(366).default(30) }),
    response: pausedSchema.extend({
      budget: z.object({
        monitorTokensPerDay: z.number(),
        runTokensPerDay: z.number(),
        monitorDollarsPerDay: z.number().optional(),
        runDollarsPerDay: z.number().optional(),
      }),
      days: z.array(dailySpendSchema),
    }),
    async handle({ query }, { config, db }) {
      const now = Date.now();
      const dates = Array.from({ length: query.days }, (_, ago) => dayOf(now - ago * PERIOD_MS.day));
      const [paused, days] = await Promise.all([readPause(db), readSpend(db, dates)]);
      const { concurrency, ...budget } = config.budget;
      return { paused, budget, days };
    },
  }),
  route({
    endpoint: 'POST /api/v1/monitors/pause',
    summary: 'Stops monitors from paying judges. Their paid scores stay pending; all else goes on',
    role: 'write',
    response: pausedSchema,
    async handle({ caller }, { db }) {
      const paused = (await readPause(db)) ?? { at: Date.now(), by: caller?.name };
      await writePause(db, paused);
      return { paused };
    },
  }),
  route({
    endpoint: 'POST /api/v1/monitors/resume',
    summary: 'Lets monitors pay judges again, also for the scores that waited',
    role: 'write',
    response: pausedSchema,
    async handle(_request, { db }) {
      await writePause(db, undefined);
      return {};
    },
  }),
  route({
    endpoint: 'POST /api/v1/judging/check',
    summary:
      'For a run that is scored in the CLI: cached replies, and whether the budget for runs allows a call',
    role: 'write',
    body: z.object({ keys: z.array(cacheKeySchema).max(MAX_LEDGER_BATCH) }),
    response: ledgerAnswerSchema,
    handle: ({ body }, services) => storedLedger(services, 'runs').check(body.keys),
  }),
  route({
    endpoint: 'PUT /api/v1/judging/payments/:id',
    summary:
      'For a run that is scored in the CLI: counts its calls, once for each id, and caches their replies',
    role: 'write',
    params: z.object({ id: z.uuid() }),
    body: z.object({ payments: z.array(paymentSchema).max(MAX_LEDGER_BATCH) }),
    response: z.object({}),
    async handle({ params, body }, services) {
      await storedLedger(services, 'runs').record(params.id, body.payments);
      return {};
    },
  }),
] as const;
