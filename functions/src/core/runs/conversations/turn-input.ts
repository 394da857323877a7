// A chat's flow takes the earlier turns and the session's id inside its input, each in a shape of its own.
import type { Turn } from '../../cases/case.js';
import { isHistoryKey, isSessionKey } from '../../cases/turns.js';
import { isObject, own } from '../../support/json.js';

export function toGenkitMessage({ role, content }: Turn): unknown {
  return { role: role === 'assistant' ? 'model' : role, content: [{ text: content }] };
}

/** `{ role, content }`, unless the JSON Schema of the list says otherwise. */
function shaped(history: Turn[], listSchema: unknown): unknown[] {
  const fields = own(own(listSchema, 'items'), 'properties');
  if (own(own(fields, 'content'), 'type') === 'array') return history.map(toGenkitMessage);
  const roles = own(own(fields, 'role'), 'enum');
  const assistant = Array.isArray(roles) && !roles.includes('assistant') ? 'model' : 'assistant';
  const key = own(fields, 'text') === undefined ? 'content' : 'text';
  return history.map(({ role, content }) => ({ role: role === 'user' ? role : assistant, [key]: content }));
}

/** A text goes into the one field for text of a flow that takes an object. */
function asObject(text: string, fields: Record<string, unknown>, required: unknown): unknown {
  const texts = Object.keys(fields).filter(
    (key) => own(fields[key], 'type') === 'string' && !isSessionKey(key),
  );
  const [key, other] =
    texts.length > 1 && Array.isArray(required) ? texts.filter((each) => required.includes(each)) : texts;
  return key === undefined || other !== undefined ? text : { [key]: text };
}

/** The input with this conversation's history and id in the fields that it, or the flow's `schema`, has for them. */
export function inputOfTurn(
  given: unknown,
  { history, sessionId }: { history: Turn[]; sessionId: string },
  schema?: Record<string, unknown>,
): unknown {
  const fields = isObject(schema?.properties) ? schema.properties : {};
  const input = typeof given === 'string' ? asObject(given, fields, schema?.required) : given;
  if (!isObject(input)) return input;
  const filled = { ...input };
  for (const key of Object.keys({ ...fields, ...input })) {
    if (isHistoryKey(key)) filled[key] = shaped(history, own(fields, key));
    else if (isSessionKey(key)) filled[key] = sessionId;
  }
  return filled;
}
