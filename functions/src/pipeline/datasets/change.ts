import { type Dataset, type Settings, settingsAfter } from '../../datasets/dataset.js';
import { sizeOf } from '../../datasets/pages.js';
import type { Change, Creation } from '../../datasets/requests.js';
import { revise } from '../../datasets/revise.js';
import { createValidator } from '../../datasets/validate.js';
import { type Database, isConflict, retryOnConflict } from '../../store/database.js';
import { openContents } from '../../store/datasets/contents.js';
import {
  commitVersion,
  findHead,
  readHead,
  readVersion,
  type Version,
} from '../../store/datasets/datasets.js';
import { pageStoreOf } from '../../store/datasets/rows.js';
import { discardUpload } from '../../store/datasets/uploads.js';
import { InputError } from '../../support/errors.js';
import { canonicalJson } from '../../support/json.js';
import { batchesOf } from './source.js';

const NO_CHANGES = { added: 0, changed: 0, removed: 0 };

export async function createDataset(db: Database, creation: Creation, by?: string): Promise<Dataset> {
  const { id, type } = creation;
  const exists = new InputError(`There already is a dataset "${id}".`, 409);
  if (await readHead(db, id)) throw exists;

  const now = Date.now();
  const dataset = {
    id,
    type,
    version: 0,
    rows: 0,
    bytes: 0,
    createdAt: now,
    updatedAt: now,
    changes: NO_CHANGES,
  };
  const first = await nextVersion(db, { dataset, key: await openContents(db), pages: [] }, creation, by);
  await commitVersion(db, first).catch((error: unknown) => {
    throw isConflict(error) ? exists : error;
  });
  if (creation.upload) await discardUpload(db, creation.upload.id);
  return first.dataset;
}

/**
 * Makes one new version, or none if nothing would differ, and then reports no changes. If another change gets in
 * first, this one is made again on top of it.
 */
export async function changeDataset(db: Database, id: string, change: Change, by?: string): Promise<Dataset> {
  if (change.replace && (change.remove || !(change.rows ?? change.file ?? change.upload))) {
    throw new InputError('"replace" needs "rows", "file" or "upload", and does not go with "remove".');
  }
  const dataset = await retryOnConflict(async () => {
    const head = await findHead(db, id);
    if (change.ifVersion !== undefined && change.ifVersion !== head.dataset.version) {
      throw new InputError(
        `Dataset "${id}" is at version ${head.dataset.version}, not ${change.ifVersion}. Read it again.`,
        409,
      );
    }
    const before = await readVersion(db, head);
    const after = await nextVersion(db, before, change, by);
    if (contentOf(after) === contentOf(before)) return { ...before.dataset, changes: NO_CHANGES };
    await commitVersion(db, after, head);
    return after.dataset;
  });
  if (change.upload) await discardUpload(db, change.upload.id);
  return dataset;
}

async function nextVersion(db: Database, before: Version, change: Change, by?: string): Promise<Version> {
  const { id, version, createdAt } = before.dataset;
  const settings = settingsAfter(before.dataset, change);
  const { pages, changes } = await revise(
    before.pages,
    {
      batches: batchesOf(db, change, settings),
      replace: change.replace ?? false,
      remove: change.remove ?? [],
      validate: await createValidator(settings),
      validateAll: rulesOf(settings) !== rulesOf(before.dataset),
    },
    pageStoreOf(db, before),
  );
  const made = { version: version + 1, createdAt, updatedAt: Date.now(), updatedBy: by };
  return { dataset: { id, ...settings, ...sizeOf(pages), ...made, changes }, key: before.key, pages };
}

function rulesOf({ type, inputSchema, referenceSchema }: Settings): string {
  return canonicalJson({ type, inputSchema, referenceSchema });
}

function contentOf({ dataset, pages }: Version): string {
  return canonicalJson([settingsAfter(dataset, {}), pages]);
}
