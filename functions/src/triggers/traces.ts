import { scoringSecrets } from '../config/secrets.js';
import { type EvaluateMessage, evaluateMessageSchema, evaluateTraces } from '../pipeline/evaluate.js';
import { coalesce } from '../support/coalesce.js';
import { onTopic, type TriggerContext, type Triggers } from './trigger.js';

export function traceTriggers(context: TriggerContext): Triggers {
  // Messages that arrive together share their reads and commit, and so cannot conflict over a split trace.
  const evaluateTogether = coalesce(
    (messages: EvaluateMessage[]) => evaluateTraces(context.services(), messages),
    {
      // About as many small traces as one read of records takes.
      full: 1_200_000,
      // Sweep does not know the sizes of blocks.
      weigh: ({ bytes = 20_000 }) => bytes,
      restMs: 70,
      patienceMs: 300,
    },
  );
  return {
    evaluateTraces: onTopic(
      context,
      'evaluate',
      { memory: '2GiB', concurrency: 80, timeoutSeconds: 300, secrets: scoringSecrets(context.config) },
      evaluateMessageSchema,
      (services, message) =>
        message.alone ? evaluateTraces(services, [message]) : evaluateTogether(message),
    ),
  };
}
