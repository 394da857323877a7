import { type Database, readJsonDocument } from '../../../platform/firestore/database.js';
import { FORMAT } from './codec.js';

/** How far the records that were stored before there was an index have been put into it, newest first. */
export interface BuildProgress {
  cursor?: string;
  done?: true;
}

export function readProgress(db: Database): ReturnType<typeof readJsonDocument<BuildProgress>> {
  return readJsonDocument<BuildProgress>(db.doc('settings/caseIndex'), FORMAT, {});
}
