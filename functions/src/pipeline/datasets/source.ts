import type { Settings } from '../../datasets/dataset.js';
import type { Source } from '../../datasets/requests.js';
import { type Batch, toDraft } from '../../datasets/row.js';
import type { Database } from '../../store/database.js';
import { readUpload } from '../../store/datasets/uploads.js';
import { InputError } from '../../support/errors.js';

/** The rows that a request brings, whichever way it brings them. */
export async function* batchesOf(
  db: Database,
  { rows, file, upload }: Source,
  { type }: Settings,
): AsyncGenerator<Batch> {
  if ([rows, file, upload].filter(Boolean).length > 1) {
    throw new InputError('Give only one of "rows", "file" and "upload".');
  }
  if (rows) yield { drafts: rows.map(toDraft), placeOf: (index) => `row ${index + 1}` };
  if (file) {
    const { parseDrafts } = await import('../../datasets/files/parse.js');
    yield parseDrafts(file.text, file.name, { objects: type === 'raw' ? 'rows' : 'inputs' });
  }
  if (upload) {
    let count = 0;
    for await (const drafts of readUpload(db, upload)) {
      const first = count + 1;
      yield { drafts, placeOf: (index) => `row ${first + index}` };
      count += drafts.length;
    }
  }
}
