// What each metric is given of a row. A conversation is one case to a metric of sessions, and one for each turn to any other.
import type { Turn } from '../../cases/case.js';
import { areTurns, isConversation, readTurns } from '../../datasets/conversation.js';
import type { CatalogueMetric } from '../../metrics/catalogue.js';
import type { CaseRow } from '../../metrics/fields.js';
import { forSessions } from '../../metrics/judged/conversation.js';
import type { ScoreJob } from '../../metrics/scoring.js';
import type { Score } from '../../scores/score.js';
import { historyOf } from '../../cases/turns.js';
import { isBlank } from '../../support/text.js';

export interface RowJob extends ScoreJob {
  /** From 1, if it scores one turn of a conversation. */
  turn?: number;
}

/** A first parameter that names `turns`, as in `({ turns }) =>`. */
const TAKES_TURNS = /^[^({]*\(\s*\{[^}]*\bturns\b/;

function scoresSessions({ per, inputs, score, builtIn }: CatalogueMetric): boolean {
  if (per) return per === 'session';
  return Object.hasOwn(inputs, 'turns') || (!builtIn && TAKES_TURNS.test(score.toString()));
}

/** To a metric of sessions, a single case is the last turn of its history. */
function asSession(row: CaseRow): CaseRow {
  const { turns: given, history = [], input, output } = row;
  const last = input === undefined ? [] : [{ input, output }];
  const listed = given === undefined || isBlank(given) ? areTurns(history) && [...history, ...last] : given;
  const turns = areTurns(listed) ? (readTurns({ turns: listed }) as CaseRow[]) : [];
  if (turns.length > 0) return { ...row, turns, history: historyOf(turns) };
  const why = 'they must be a list of texts, of cases with an "input", or of messages with a "role".';
  return { ...row, turns: undefined, absent: { ...row.absent, turns: why } };
}

export function jobsOf(metric: CatalogueMetric, row: CaseRow): RowJob[] {
  const turns = isConversation(row) ? (readTurns(row) as CaseRow[]) : [];
  if (turns.length === 0)
    return [
      metric.per === 'session'
        ? { metric: forSessions(metric), fields: asSession(row) }
        : { metric, fields: row },
    ];
  const before = Array.isArray(row.history) ? row.history : [];
  if (scoresSessions(metric))
    return [
      { metric: forSessions(metric), fields: { ...row, turns, history: [...before, ...historyOf(turns)] } },
    ];

  // These are said of the whole conversation, and would pass for a turn's own.
  const { turns: all, input, output, error, reference, latencyMs, cost, usage, absent, ...shared } = row;
  const history: Turn[] = [...before];
  return turns.map((turn, at) => {
    const fields = { ...shared, history: [...history], ...turn };
    history.push(...historyOf([turn]));
    return { metric, fields, turn: at + 1 };
  });
}

/** The scores that one metric's jobs gave, each with its turn. */
export function scoresOfJobs(jobs: RowJob[], results: Score[][]): Score[] {
  return jobs.flatMap(({ turn, fields }, at) =>
    (results[at] ?? []).map((score): Score => {
      // A simulated user that failed is noted as an extractor's error is, since neither says anything about the app.
      const own =
        fields.simulated === true && score.code === 'extractor-failed'
          ? { ...score, code: 'judge-failed' as const }
          : score;
      return turn === undefined ? own : { ...own, turn };
    }),
  );
}
