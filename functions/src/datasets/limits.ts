export const MAX_ROWS = 1_000_000;
/** Of one row as JSON. A row must fit in a request, and in an answer beside its scores. */
export const MAX_ROW_BYTES = 10 * 2 ** 20;
/** Of a dataset as JSON, and of a file. Both are held in memory whole. */
export const MAX_DATASET_BYTES = 256 * 2 ** 20;
export const MAX_NESTING = 100;
export const MAX_ID_LENGTH = 500;
