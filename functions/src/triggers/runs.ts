import type { TriggerContext, Triggers } from './trigger.js';

export function runTriggers(context: TriggerContext): Triggers {
  void context;
  return {};
}
