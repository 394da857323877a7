import { contentSchema } from '../cases/case.js';
import type { RawRow } from '../datasets/row.js';
import { digest } from '../support/hash.js';
import { canonicalJson } from '../support/json.js';
import { pickFields } from '../support/schemas.js';
import { defined } from '../traces/values.js';
import type { Session } from './session.js';

/** A session as one row of a dataset. Its id comes from the session's, so adding it again replaces the row. */
export function rowOfSession({ turns, scope, sessionId }: Session, goal?: string): RawRow {
  return defined({
    testCaseId: `session-${digest(canonicalJson([scope, sessionId]), 12)}`,
    goal,
    turns: turns.map(({ traceCase }) =>
      defined({ ...pickFields(contentSchema, traceCase), error: traceCase.error }),
    ),
    flow: turns.at(-1)?.traceCase.flow,
    traceIds: [...new Set(turns.map(({ traceId }) => traceId))],
  });
}
