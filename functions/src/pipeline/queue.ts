import type { PubSub } from '@google-cloud/pubsub';
import type { Deployment } from '../config/deployment.js';

export type Topic = 'evaluate' | 'judge' | 'shards';

export interface Queue {
  /** A message is a hint, and carries ids only. Whoever publishes must first have stored the debt, for sweep. */
  publish(topic: Topic, message: object): Promise<void>;
}

/** The client would retry for ten minutes, and an exporter waits ten seconds. */
const PUBLISH_TIMEOUT_MS = 5000;

export function topicName({ prefix }: Deployment, topic: Topic): string {
  return `${prefix}-${topic}`;
}

export function openQueue(deployment: Deployment, projectId: string | undefined): Queue {
  // Loaded on first use: it is a third of a cold start, and many calls publish nothing.
  let client: Promise<PubSub> | undefined;
  return {
    async publish(topic, json) {
      client ??= import('@google-cloud/pubsub').then(({ PubSub }) => new PubSub({ projectId }));
      const options = { batching: { maxMessages: 1 }, gaxOpts: { timeout: PUBLISH_TIMEOUT_MS } };
      await (await client).topic(topicName(deployment, topic), options).publishMessage({ json });
    },
  };
}
