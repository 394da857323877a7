// The parts of google.firestore.v1 that the runtime reads, as protobufjs decodes them: an absent message is
// null, and only the member of a oneof that was sent is an own property.
import { loadProtos } from '../grpc/protos.js';

/** Decoded as an object whose text is the number. */
type Int64 = number | string | { toString(): string };

export interface Timestamp {
  seconds: Int64;
  nanos: number;
}

export type Fields = Record<string, Value>;

export interface ValueKinds {
  nullValue: 0;
  booleanValue: boolean;
  integerValue: Int64;
  doubleValue: number;
  timestampValue: Timestamp;
  stringValue: string;
  bytesValue: Uint8Array;
  referenceValue: string;
  geoPointValue: { latitude: number; longitude: number };
  arrayValue: { values: Value[] };
  mapValue: { fields: Fields };
}

export type Value = Partial<ValueKinds>;

export interface Document {
  name: string;
  fields: Fields;
  createTime: Timestamp;
  updateTime: Timestamp;
}

export interface Transform {
  fieldPath: string;
  transformType: string;
  increment: Value | null;
}

export interface Write {
  update: Document | null;
  delete: string | null;
  updateMask: { fieldPaths: string[] } | null;
  updateTransforms: Transform[];
  currentDocument: { exists: boolean | null; updateTime: Timestamp | null } | null;
}

export interface CommitResponse {
  writeResults: { updateTime?: Timestamp; transformResults: Value[] }[];
  commitTime: Timestamp;
}

interface FieldReference {
  fieldPath: string;
}

export interface Filter {
  compositeFilter: { op: number; filters: Filter[] } | null;
  fieldFilter: { field: FieldReference; op: number; value: Value } | null;
  unaryFilter: { field: FieldReference; op: number } | null;
}

export interface Cursor {
  values: Value[];
  before: boolean;
}

export interface Query {
  select: { fields: FieldReference[] } | null;
  from: { collectionId: string; allDescendants: boolean }[];
  where: Filter | null;
  orderBy: { field: FieldReference; direction: number }[];
  startAt: Cursor | null;
  endAt: Cursor | null;
  offset: number;
  limit: { value: number } | null;
  findNearest?: object | null;
}

/** Set when a read asks for a transaction or for the past. */
interface Read {
  consistencySelector?: string;
}

const codec = loadProtos('@google-cloud/firestore/build/protos/v1.json', 'google');

export const timestampCodec = codec<Timestamp>('protobuf.Timestamp');
export const documentCodec = codec<Document>('firestore.v1.Document');
export const commitRequest = codec<{ writes: Write[] }>('firestore.v1.CommitRequest');
export const commitResponse = codec<CommitResponse>('firestore.v1.CommitResponse');
export const listenResponse = codec<{ targetChange: object }>('firestore.v1.ListenResponse');
export const batchGetRequest = codec<Read & { documents: string[]; mask: { fieldPaths: string[] } | null }>(
  'firestore.v1.BatchGetDocumentsRequest',
);
export const queryRequest = codec<Read & { parent: string; structuredQuery: Query }>(
  'firestore.v1.RunQueryRequest',
);

export function toTimestamp(micros: number): Timestamp {
  return { seconds: Math.floor(micros / 1e6), nanos: (micros % 1e6) * 1000 };
}

export function toMicros({ seconds, nanos }: Timestamp): number {
  return Number(seconds) * 1e6 + Math.floor(nanos / 1000);
}
