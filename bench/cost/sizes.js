// Firestore's rules for billed size: https://cloud.google.com/firestore/docs/storage-size

const OVERHEAD = 32;
const ROOT_NAME_BYTES = 16;

function sum(values) {
  return values.reduce((total, value) => total + value, 0);
}

function nameSize(path) {
  return sum(path.split('/').map(valueSize)) + ROOT_NAME_BYTES;
}

function valueSize(value) {
  if (typeof value === 'string') return Buffer.byteLength(value) + 1;
  if (value === null || typeof value === 'boolean') return 1;
  if (typeof value === 'number' || value.toMillis) return 8;
  if (value instanceof Uint8Array) return value.length;
  if (Array.isArray(value)) return sum(value.map(valueSize));
  throw new Error(`No size rule is written here for ${JSON.stringify(value)}.`);
}

export function documentSize(path, fields) {
  return nameSize(path) + sum(Object.entries(fields).flat().map(valueSize)) + OVERHEAD;
}

/** The entries of a document in the composite indexes of its collection. It has none where it lacks a field. */
export function indexSize(path, fields, indexes) {
  const segments = path.split('/');
  const parent = segments.length > 2 ? nameSize(segments.slice(0, -2).join('/')) : ROOT_NAME_BYTES;
  const entries = indexes
    .filter(({ collectionGroup }) => collectionGroup === segments.at(-2))
    .flatMap((index) =>
      index.fields.reduce(
        (sizes, { fieldPath, arrayConfig }) => {
          if (!Object.hasOwn(fields, fieldPath)) return [];
          const values = arrayConfig ? [...new Set(fields[fieldPath])] : [fields[fieldPath]];
          return sizes.flatMap((size) => values.map((value) => size + valueSize(value)));
        },
        [nameSize(path) + parent + OVERHEAD],
      ),
    );
  return sum(entries);
}
