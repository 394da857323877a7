import { FEEDBACK, FEEDBACK_PREFIX } from '../../core/scores/feedback.js';
import { PERIOD_MS } from '../../core/support/time.js';
import { logFailure } from '../../platform/log.js';
import type { Services } from '../../platform/services.js';
import { diagnoseProduction } from '../diagnosis/production.js';
import type { AlertEvent } from './alert.js';
import type { AlertReading } from './readings.js';

const LOOK_BACK_MS = 7 * PERIOD_MS.day;
/** The sweep has half the memory of the API, and a minute for all its work. */
const MAX_CASES = 60_000;

/** The first finding on the change that made an alert fire, if there is one. The alert does not depend on it. */
export async function findCause(
  services: Services,
  flow: string | undefined,
  { key, worst }: NonNullable<AlertReading['evidence']>,
  now: number,
): Promise<AlertEvent['finding']> {
  const metric =
    worst === 'low' || worst === 'high' ? key.replace(`${FEEDBACK}/`, FEEDBACK_PREFIX) : undefined;
  if (metric === undefined) return undefined;
  try {
    const question = { metric, flow, from: now - LOOK_BACK_MS };
    const { findings, difference, candidate } = await diagnoseProduction(services, question, MAX_CASES);
    // A change that has since ended, or that went the other way, is not what the alert is about.
    const isThisChange = candidate?.to === undefined && (difference ?? 0) < 0 === (worst === 'low');
    return isThisChange && findings[0] ? { metric, text: findings[0].text } : undefined;
  } catch (error) {
    logFailure('An alert could not be diagnosed.', error);
    return undefined;
  }
}
