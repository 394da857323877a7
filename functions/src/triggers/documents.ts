import type { TriggerContext, Triggers } from './trigger.js';

export function documentTriggers(context: TriggerContext): Triggers {
  void context;
  return {};
}
