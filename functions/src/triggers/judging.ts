import { z } from 'zod';
import { scoringSecrets } from '../config/secrets.js';
import { judgeCases } from '../pipeline/judging/judge-cases.js';
import { onTopic, type TriggerContext, type Triggers } from './trigger.js';

export function judgingTriggers(context: TriggerContext): Triggers {
  const secrets = scoringSecrets(context.config);
  return {
    judgeCases: onTopic(
      context,
      'judge',
      // It mostly waits. With one instance, `budget.concurrency` caps the calls of all monitors.
      { memory: '2GiB', concurrency: 100, maxInstances: 1, timeoutSeconds: 540, secrets },
      z.object({ traceIds: z.array(z.string()) }),
      (services, { traceIds }) => judgeCases(services, traceIds),
    ),
  };
}
