import type { CollectionReference, Query } from '@google-cloud/firestore';

/**
 * An indexed time caps a collection at 500 writes a second, so times are indexed only behind a `shard` field.
 * A query names every shard, and Firestore allows 30 alternatives. It may be raised, but never lowered.
 */
const SHARDS = 24;

/** For an id that ends in hex digits. */
export function shardOf(id: string): number {
  return parseInt(id.slice(-6), 16) % SHARDS;
}

export function acrossShards(collection: CollectionReference): Query {
  return collection.where('shard', 'in', [...Array(SHARDS).keys()]);
}
