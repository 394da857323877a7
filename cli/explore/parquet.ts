import { ByteWriter, ParquetWriter, type SchemaElement } from 'hyparquet-writer';
import {
  CATEGORY_COLUMN,
  type ColumnType,
  type ExportRow,
} from '../../functions/src/core/scores/export-columns.js';
import type { ExportPage } from './export.js';

const TYPES: Record<ColumnType, Omit<SchemaElement, 'name'>> = {
  text: { type: 'BYTE_ARRAY', converted_type: 'UTF8' },
  number: { type: 'DOUBLE' },
  value: { type: 'DOUBLE' },
  boolean: { type: 'BOOLEAN' },
  time: { type: 'INT64', converted_type: 'TIMESTAMP_MICROS' },
};

/** An ISO time in UTC, with three or six decimals. */
function microsOf(time: string): bigint {
  return BigInt(Date.parse(time)) * 1000n + BigInt(time.slice(23, -1));
}

function cellOf(row: ExportRow, name: string, type: ColumnType): unknown {
  if (name === CATEGORY_COLUMN) return typeof row.value === 'string' ? row.value : null;
  const value = row[name] ?? null;
  if (value === null) return null;
  if (type === 'value') return typeof value === 'string' ? null : Number(value);
  return type === 'time' ? microsOf(String(value)) : value;
}

/** The bytes of a Parquet file, with a group of rows for each page. Only one page is in memory at a time. */
export async function* toParquet(pages: AsyncIterable<ExportPage>): AsyncGenerator<Uint8Array> {
  const writer = new ByteWriter();
  const takeBytes = (): Uint8Array => {
    const bytes = new Uint8Array(writer.buffer.slice(0, writer.index));
    writer.index = 0;
    return bytes;
  };
  let columns: ExportPage['columns'] = [];
  let file: ParquetWriter | undefined;
  for await (const { rows, ...page } of pages) {
    if (!file) {
      columns = [...page.columns, { name: CATEGORY_COLUMN, type: 'text' }];
      const fields = columns.map(({ name, type }): SchemaElement => ({
        name,
        ...TYPES[type],
        repetition_type: 'OPTIONAL',
      }));
      file = new ParquetWriter({
        writer,
        schema: [{ name: 'root', num_children: fields.length }, ...fields],
      });
    }
    if (rows.length === 0) continue;
    const columnData = columns.map(({ name, type }) => ({
      name,
      data: rows.map((row) => cellOf(row, name, type)),
    }));
    await file.write({ columnData, rowGroupSize: rows.length });
    yield takeBytes();
  }
  await file?.finish();
  yield takeBytes();
}
