import { brotliCompressSync, brotliDecompressSync, constants } from 'node:zlib';
import type { DocumentData, DocumentReference, DocumentSnapshot } from '@google-cloud/firestore';
import { deleteWrite, type Write } from './database.js';

/** Well under Firestore's 1 MiB a document, which counts the other fields too. */
export const PART_BYTES = 900_000;

/** Traces repeat themselves so much that a fast setting compresses them nearly as well as a slow one. */
const BROTLI = { params: { [constants.BROTLI_PARAM_QUALITY]: 2 }, chunkSize: 64 * 1024 };

function partRefs(head: DocumentReference, parts: number): DocumentReference[] {
  return Array.from({ length: parts - 1 }, (_, index) => head.collection('parts').doc(String(index + 1)));
}

/** Quicker than writing the JSON was, and for a small block quicker than handing it to another thread. */
export function compress(text: Buffer): Buffer {
  return brotliCompressSync(text, BROTLI);
}

export function decompress(data: Buffer): Buffer {
  return brotliDecompressSync(data, { chunkSize: Math.min(data.length * 16 + 64, 2 ** 20) });
}

/**
 * Stores compressed text of any size in the document `head`, beside `fields`. What does not fit goes into its
 * `parts`, which come first, so that `commitInOrder` never shows a head without them.
 */
export function blobWrites(head: DocumentReference, data: Buffer, fields: DocumentData): Write[] {
  const parts = Math.ceil(data.length / PART_BYTES);
  const write = (ref: DocumentReference, index: number, others: DocumentData): Write => {
    const part = data.subarray(index * PART_BYTES, (index + 1) * PART_BYTES);
    return { bytes: part.length, apply: (batch) => batch.set(ref, { ...others, data: part }) };
  };
  // TTL does not reach into subcollections, so each part expires by itself.
  const shared: DocumentData = { format: fields.format as unknown, expireAt: fields.expireAt as unknown };
  return [
    ...partRefs(head, parts).map((ref, index) => write(ref, index + 1, shared)),
    write(head, 0, { ...fields, parts }),
  ];
}

/** The text of a blob, as bytes; undefined if it or one of its parts is gone. */
export async function readBlob(head: DocumentSnapshot): Promise<Buffer | undefined> {
  if (!head.exists) return undefined;
  const refs = partRefs(head.ref, head.get('parts') as number);
  const documents = [head, ...(refs.length > 0 ? await head.ref.firestore.getAll(...refs) : [])];
  if (documents.some((document) => !document.exists)) return undefined;
  return decompress(Buffer.concat(documents.map((document) => document.get('data') as Buffer)));
}

/** For `commitInOrder`. The head goes last, so that the parts can still be found after a failure. */
export function blobDeletes(head: DocumentSnapshot): Write[] {
  const refs = head.exists ? [...partRefs(head.ref, head.get('parts') as number), head.ref] : [];
  return refs.map((ref) => deleteWrite(ref));
}
