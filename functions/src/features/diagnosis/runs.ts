// Diagnoses two runs. Their rows have the scores, and the records of the rows' traces have the steps.
import type { DiagnosedCase } from '../../core/diagnosis/cohorts.js';
import { diagnose } from '../../core/diagnosis/diagnose.js';
import type { Diagnosis } from '../../core/diagnosis/diagnosis.js';
import { requireDone, type Run, type RunRow } from '../../core/runs/run.js';
import { belongsTo, metricOfKey, withoutAlias } from '../../core/scores/keys.js';
import { chunk } from '../../core/support/collections.js';
import { InputError } from '../../core/support/errors.js';
import { cap, plural, suggest } from '../../core/support/text.js';
import type { Database } from '../../platform/firestore/database.js';
import { findRun } from '../runs/store/runs.js';
import { readRunRows } from '../runs/store/shards.js';
import { readRecords } from '../traces/store/records.js';
import { ownOutcome, readOwn, readScores, type ValueReader } from './values.js';

const MAX_ROWS = 20_000;
const RECORDS_PER_READ = 200;
const MAX_COLUMNS = 100;
const MAX_GROUP_LENGTH = 80;

/** A row's dimensions, and those of its columns that could name a group. */
function groupsOf({ dimensions, columns = {} }: RunRow): Record<string, string> {
  const short = Object.entries(columns).flatMap(([name, value]): [string, string][] =>
    typeof value === 'boolean' ||
    typeof value === 'number' ||
    (typeof value === 'string' && value !== '' && value.length <= MAX_GROUP_LENGTH)
      ? [[name, String(value)]]
      : [],
  );
  return { ...dimensions, ...Object.fromEntries(short.slice(0, MAX_COLUMNS)) };
}

async function readCases(
  db: Database,
  run: Run,
  reader: ValueReader,
  rename: (row: RunRow) => RunRow['scores'],
): Promise<DiagnosedCase[]> {
  if (run.rows > MAX_ROWS)
    throw new InputError(`Run ${run.id} has over ${plural(MAX_ROWS, 'row')}, too many to diagnose.`, 413);
  const cases: DiagnosedCase[] = [];
  for await (const page of readRunRows(db, run.id)) {
    for (const rows of chunk(page, RECORDS_PER_READ)) {
      const traceIds = rows.flatMap(({ traceIds }) => traceIds?.[0]?.match(/^[\da-f]{32}$/) ?? []);
      const records = new Map(
        (await readRecords(db, [...new Set(traceIds)])).map((each) => [each.traceId, each]),
      );
      for (const row of rows) {
        const record = records.get(row.traceIds?.[0] ?? '');
        const flowName = row.columns?.flow ?? run.target;
        const traced = record?.cases.find(({ flow }) => flow === flowName) ?? record?.cases[0];
        const failed = row.error !== undefined;
        const each: DiagnosedCase = {
          traceId: traced && record?.traceId,
          flow: traced?.flow ?? run.target ?? 'the target',
          time: traced?.start ?? run.createdAt,
          failed,
          // The same row of both runs is one cluster, which makes the difference a paired one.
          cluster: row.id,
          dimensions: groupsOf(row),
          model: row.model,
          steps: traced?.steps,
        };
        reader.read(each, { ...row, failed, scores: rename(row) });
        cases.push(each);
      }
    }
  }
  return cases;
}

function readerOf(metric: string, runs: Run[]): ValueReader {
  const [first, second] = runs.map((run) =>
    metricOfKey(
      run.metricVersions.map((each) => ({ ...each, name: each.metric })),
      metric,
    ),
  );
  const own = ownOutcome(metric);
  if (own && !first && !second) return readOwn(own);
  for (const { id, aggregates } of runs) {
    const keys = aggregates.map((each) => each.metric);
    if (!keys.some((key) => belongsTo(key, metric)))
      throw new InputError(
        `metric: run ${id} has no score "${cap(metric, 80)}". ${suggest(metric, [...keys, 'errors', 'latencyMs', 'cost'])}`,
      );
  }
  if (first?.version !== second?.version)
    throw new InputError(
      `The two runs were scored by different versions of "${metric}", so a difference may be the metric's. Score the baseline again first.`,
    );
  return readScores(metric, withoutAlias(metric), first?.direction ?? 'higher');
}

export async function diagnoseRuns(
  db: Database,
  metric: string,
  given: { baseline: string; candidate: string },
): Promise<Diagnosis> {
  const [baseline, candidate] = [
    requireDone(await findRun(db, given.baseline)),
    requireDone(await findRun(db, given.candidate)),
  ];
  const reader = readerOf(metric, [baseline, candidate]);
  // One run may name a metric `genkitEval/regex`, and the other `regex`.
  const rename = ({ scores }: RunRow): RunRow['scores'] =>
    scores.map((score) => ({ ...score, metric: withoutAlias(score.metric) }));
  const [before, after] = await Promise.all([
    readCases(db, baseline, reader, rename),
    readCases(db, candidate, reader, rename),
  ]);
  const { outcome, warnings } = reader.finish();

  const idsOf = (cases: DiagnosedCase[]): Set<string | undefined> =>
    new Set(cases.map(({ cluster }) => cluster));
  const [inBefore, inAfter] = [idsOf(before), idsOf(after)];
  const unpaired =
    [...inBefore].filter((id) => !inAfter.has(id)).length +
    [...inAfter].filter((id) => !inBefore.has(id)).length;
  if (unpaired > 0)
    warnings.push(
      `${plural(unpaired, 'row')} are in only one of the runs. They count here, though \`tracegrade compare\` leaves them out.`,
    );
  const nameOf = ({ id, name }: Run): { label: string; runId: string } => ({
    label: `in run ${name ?? id}`,
    runId: id,
  });
  const answer = diagnose({ outcome, sides: [before, after], names: [nameOf(baseline), nameOf(candidate)] });
  return { ...answer, exact: true, warnings: [...warnings, ...answer.warnings] };
}
