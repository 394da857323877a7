// Firestore's documents, with their values as its REST API writes them. That outlasts any format of ours.
import { type Firestore, Timestamp } from '@google-cloud/firestore';
import { documentCodec } from '../../local/firestore/messages.js';
import { Storage } from '../../local/storage.js';

const mapValues = (fields, convert) =>
  Object.fromEntries(Object.entries(fields).map(([name, value]) => [name, convert(value)]));

const TO_JSON = {
  nullValue: () => null,
  integerValue: String,
  bytesValue: (bytes) => Buffer.from(bytes).toString('base64'),
  timestampValue: ({ seconds, nanos }) => new Timestamp(Number(seconds), nanos).toDate().toISOString(),
  arrayValue: ({ values }) => ({ values: values.map(toJson) }),
  mapValue: ({ fields }) => ({ fields: mapValues(fields, toJson) }),
};

const FROM_JSON = {
  integerValue: BigInt,
  bytesValue: (text) => Buffer.from(text, 'base64'),
  timestampValue: (text) => new Date(text),
  arrayValue: ({ values }) => values.map(fromJson),
  mapValue: ({ fields }) => mapValues(fields, fromJson),
};

function toJson(value) {
  const [[kind, content]] = Object.entries(value);
  return { [kind]: kind in TO_JSON ? TO_JSON[kind](content) : content };
}

function fromJson(value) {
  const [[kind, content]] = Object.entries(value);
  return kind in FROM_JSON ? FROM_JSON[kind](content) : content;
}

/** From the folder of a server that has stopped, since the local runtime cannot list collections. */
export async function exportDocuments(dataDir: string) {
  const storage = await Storage.open(dataDir);
  const documents = [...storage.documents.getRange()].map(({ value }) => {
    const { name, fields } = documentCodec.decode(value);
    return { path: name.split('/documents/')[1], fields: mapValues(fields, toJson) };
  });
  await storage.close();
  return documents;
}

/** In one commit, so that the server never sees a part of them. */
export async function importDocuments(db: Firestore, documents) {
  const batch = db.batch();
  for (const { path, fields } of documents) batch.set(db.doc(path), mapValues(fields, fromJson));
  await batch.commit();
}
