import type { TriggerContext, Triggers } from './trigger.js';

export function judgingTriggers(context: TriggerContext): Triggers {
  void context;
  return {};
}
