import { invalid } from '../grpc/status.js';

const MAX_NAME_BYTES = 6 * 1024;
/** For an id, a field's name and a field's path. */
export const MAX_SEGMENT_BYTES = 1500;
const RESERVED = /^__.*__$/s;

export interface DocumentName {
  /** `projects/p/databases/d/documents/runs/r/pages/1` */
  full: string;
  project: string;
  database: string;
  /** `runs/r/pages/1` */
  path: string;
  /** `projects/p/databases/d/documents/runs/r/pages` */
  collection: string;
  /** `pages` */
  collectionId: string;
  /** `1` */
  id: string;
}

export function parseName(full: string): DocumentName {
  const [, project, database, path] =
    /^projects\/([^/]+)\/databases\/([^/]+)\/documents\/(.+)$/s.exec(full) ?? [];
  const segments = path?.split('/') ?? [];
  const [collectionId, id] = segments.slice(-2);
  if (!project || !database || !path || !collectionId || !id || segments.length % 2 === 1) {
    throw invalid(`"${full}" is not the name of a document.`);
  }
  if (Buffer.byteLength(full) > MAX_NAME_BYTES) throw invalid('The document name is longer than 6 KiB.');
  for (const segment of segments) {
    if (segment === '' || segment === '.' || segment === '..' || RESERVED.test(segment)) {
      throw invalid(`Resource id "${segment}" is invalid because it is reserved.`);
    }
    if (Buffer.byteLength(segment) > MAX_SEGMENT_BYTES) throw invalid('An id is longer than 1500 bytes.');
  }
  return { full, project, database, path, collection: full.slice(0, -id.length - 1), collectionId, id };
}

export function checkFieldName(name: string): void {
  if (name === '') throw invalid('A field name is empty.');
  if (RESERVED.test(name)) throw invalid(`Field name "${name}" is reserved.`);
}

/** Splits ``a.`b.c` `` into `a` and `b.c`. */
export function parseFieldPath(text: string): string[] {
  const path = text.includes('`')
    ? [...text.matchAll(/`((?:[^`\\]|\\.)*)`|[^.`]+/gs)].map(
        ([plain, quoted]) => quoted?.replace(/\\(.)/gs, '$1') ?? plain,
      )
    : text.split('.');
  if (text !== '__name__') path.forEach(checkFieldName);
  return path;
}

/** The one way to write a path, as Google's clients do. */
export function formatFieldPath(path: string[]): string {
  return path
    .map((name) => (/^[a-z_]\w*$/i.test(name) ? name : `\`${name.replace(/[`\\]/g, '\\$&')}\``))
    .join('.');
}
