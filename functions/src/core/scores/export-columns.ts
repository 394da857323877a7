// The columns of an export of scores, beside one for each dimension. The server fills them, and the CLI and UI write them.
export type ColumnType = 'text' | 'number' | 'boolean' | 'time' | 'value';

export const EXPORT_COLUMNS = {
  traceId: 'text',
  spanId: 'text',
  startedAt: 'time',
  flow: 'text',
  metric: 'text',
  state: 'text',
  value: 'value',
  passed: 'boolean',
  reasonCode: 'text',
  metricVersion: 'text',
  scoredBy: 'text',
  release: 'text',
  label: 'text',
  model: 'text',
  userId: 'text',
  sessionId: 'text',
  sessionTurns: 'number',
  outermost: 'boolean',
  flowFailed: 'boolean',
  latencyMs: 'number',
  inputTokens: 'number',
  outputTokens: 'number',
  cost: 'number',
  updatedAt: 'time',
} as const satisfies Record<string, ColumnType>;

/** A column of Parquet has one type, so there `value` is a number, and a category goes here. */
export const CATEGORY_COLUMN = 'valueText';

export type ExportRow = Record<string, string | number | boolean | null>;
