import { onSchedule } from 'firebase-functions/scheduler';
import { sweepJudging } from '../pipeline/judging/sweep.js';
import { sweepRuns } from '../pipeline/runs/sweep.js';
import { sweepAlerts } from '../pipeline/insights/sweep.js';
import { logFailure } from '../pipeline/log.js';
import { sweepDebts } from '../pipeline/sweep.js';
import { purgeContents } from '../store/datasets/contents.js';
import { optionsOf, type TriggerContext, type Triggers } from './trigger.js';

export function sweepTriggers({ config, services }: TriggerContext): Triggers {
  const secrets = config.alerts?.webhookSecret ? [config.alerts.webhookSecret] : [];
  const options = optionsOf(config, {
    memory: '512MiB',
    concurrency: 1,
    timeoutSeconds: 60,
    maxInstances: 1,
    secrets,
  });
  return {
    // No retry: the next sweep is a minute away.
    sweep: onSchedule({ ...options, schedule: '* * * * *', retryCount: 0 }, async () => {
      const parts = [
        sweepDebts(services(), 'blocks'),
        sweepDebts(services(), 'traces'),
        sweepJudging(services()),
        sweepRuns(services()),
        sweepAlerts(services()),
        purgeContents(services().db, Date.now()),
      ];
      await Promise.all(
        parts.map((part) => part.catch((error: unknown) => logFailure('Part of a sweep failed.', error))),
      );
    }),
  };
}
