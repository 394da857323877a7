import { z } from 'zod';
import {
  DEFAULT_CRITERION,
  judgePairs,
  pairJobs,
  pairwiseSchema,
} from '../../core/comparisons/pairwise/judge.js';
import { findPairs } from '../../core/comparisons/pairwise/pairs.js';
import { assertJudgeable } from '../../core/metrics/estimate.js';
import { route } from '../../platform/http/route.js';
import { judgingForRun } from '../budget/ledger.js';
import { readComparedRun, readRowsById } from './read-runs.js';

export const pairwiseRoute = route({
  endpoint: 'POST /api/v1/compare/pairwise',
  summary: "Asks the server's judge which of two runs' outputs is the better, row by row and in both orders",
  role: 'write',
  body: z.strictObject({
    baseline: z.string().min(1).max(200),
    candidate: z.string().min(1).max(200),
    criterion: z.string().trim().min(1).max(5000).default(DEFAULT_CRITERION),
    limit: z
      .int()
      .min(1)
      .max(500)
      .default(50)
      .describe(
        'How many pairs, drawn at random. A larger limit begins with the same ones, whose verdicts are cached.',
      ),
  }),
  response: pairwiseSchema,
  async handle({ body: { baseline, candidate, criterion, limit } }, services) {
    const { config, db } = services;
    const [before, after] = await Promise.all([
      readComparedRun(db, baseline),
      readComparedRun(db, candidate),
    ]);
    const found = findPairs(before.rows, after.rows);
    const ids = found.ids.slice(0, limit);
    const [first, second] = await Promise.all([
      readRowsById(db, before.run.id, ids),
      readRowsById(db, after.run.id, ids),
    ]);
    const question = { criterion, judge: config.judge, found, rows: [first, second] as const, limit };
    assertJudgeable(
      pairJobs(question)
        .slice(0, 1)
        .map(({ metric }) => metric),
    );
    return judgePairs(question, judgingForRun(services, { cache: true }));
  },
});
