import { z } from 'zod';
import { diagnosisSchema } from '../../core/diagnosis/diagnosis.js';
import { InputError } from '../../core/support/errors.js';
import { timeSchema } from '../../core/support/schemas.js';
import { route } from '../../platform/http/route.js';
import { traceFilterSchema } from '../traces/filter.js';
import { diagnoseProduction } from './production.js';
import { diagnoseRuns } from './runs.js';

const name = z.string().min(1).max(1000).optional();

const querySchema = traceFilterSchema.omit({ q: true }).extend({
  metric: z
    .string('expected a metric, feedback, errors, latencyMs or cost')
    .min(1)
    .describe('A metric, feedback, `errors`, `latencyMs` or `cost`.'),
  baseline: name.describe('A release. Give `candidate` too.'),
  candidate: name,
  since: timeSchema.optional().describe('Compares the cases from this time on with those before.'),
  baselineRun: name.describe("A run's id or name. Give `candidateRun` too, and no filter."),
  candidateRun: name,
});

function checkSides(query: z.output<typeof querySchema>): void {
  const { baseline, candidate, since, release, from = -Infinity, to = Infinity } = query;
  if ((baseline === undefined) !== (candidate === undefined))
    throw new InputError(
      'Name both releases, the baseline and the candidate. With neither, the time of the change is found.',
    );
  if (baseline !== undefined && baseline === candidate)
    throw new InputError('The baseline and the candidate are the same release.');
  if (baseline !== undefined && (since ?? release) !== undefined)
    throw new InputError(
      `Two releases are compared, so leave out \`${since === undefined ? 'release' : 'since'}\`.`,
    );
  if (since !== undefined && (since <= from || since >= to))
    throw new InputError('`since` must lie between `from` and `to`.');
}

export const diagnosisRoute = route({
  endpoint: 'GET /api/v1/diagnosis',
  summary: 'Says what goes with a change in a score, in errors, in latency or in cost',
  role: 'read',
  query: querySchema,
  response: diagnosisSchema,
  handle({ query }, services) {
    const { baselineRun, candidateRun, ...ofProduction } = query;
    if ((baselineRun ?? candidateRun) === undefined) {
      checkSides(query);
      return diagnoseProduction(services, ofProduction);
    }
    const { metric, ...others } = ofProduction;
    const [extra] = Object.entries(others).find(([, value]) => value !== undefined) ?? [];
    if (baselineRun === undefined || candidateRun === undefined)
      throw new InputError('Name both runs, the baseline and the candidate.');
    if (extra) throw new InputError(`Two runs are compared whole, so leave out \`${extra}\`.`);
    return diagnoseRuns(services.db, metric, { baseline: baselineRun, candidate: candidateRun });
  },
});
