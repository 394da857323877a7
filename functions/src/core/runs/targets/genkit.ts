// A flow, a model or an agent of a launched Genkit app, as the target of a run.
import type { Action, ActionCall, ActionOutcome } from '../../genkit/reflection.js';
import { asText, isObject, own } from '../../support/json.js';
import { toGenkitMessage } from '../conversations/turn-input.js';
import type { RunRow } from '../run.js';

export const GENKIT_KINDS = ['flow', 'agent', 'model'] as const;
export type GenkitKind = (typeof GENKIT_KINDS)[number];

/** An agent with a store keeps its sessions itself, and refuses to be given one. */
export function takesHistory(kind: GenkitKind, { metadata }: Action): boolean {
  return kind === 'model' || own(metadata?.agent, 'stateManagement') === 'client';
}

/** A model or an agent is asked the case's own question after its earlier turns, whatever a flow was once called with. */
export function callOf(
  kind: GenkitKind,
  action: Action,
  sent: unknown,
  { input, history = [] }: RunRow,
  sessionId?: string,
): Pick<ActionCall, 'input' | 'init'> {
  if (kind === 'flow') return { input: sent };
  const messages = history.map(toGenkitMessage);
  const message = typeof input === 'string' ? toGenkitMessage({ role: 'user', content: input }) : undefined;
  if (kind === 'model') return { input: message ? { messages: [...messages, message] } : input };
  return {
    input: message ? { message } : input,
    init: takesHistory(kind, action) ? { state: { messages } } : { sessionId },
  };
}

/** The text of a reply, so that text metrics apply. A reply with tool requests or media stays a message. */
function answerOf(message: unknown): unknown {
  if (!isObject(message) || !Array.isArray(message.content)) return undefined;
  const parts = message.content.filter(isObject).filter((part) => !('reasoning' in part));
  const texts = parts.flatMap(({ text }) => (typeof text === 'string' ? text : []));
  return texts.length === parts.length ? texts.join('') : message;
}

export function outcomeFor(kind: GenkitKind, { result, ...outcome }: ActionOutcome): ActionOutcome {
  if (kind === 'flow') return { ...outcome, result };
  // An agent does not throw when its turn fails. It returns the error.
  if (kind === 'agent' && own(result, 'finishReason') === 'failed')
    return { ...outcome, error: asText(own(own(result, 'error'), 'message') ?? 'The agent failed.') };
  return { ...outcome, result: answerOf(own(result, 'message')) };
}
