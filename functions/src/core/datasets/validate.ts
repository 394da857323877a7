import type { ErrorObject } from 'ajv';
import { z } from 'zod';
import { InputError, messageOf } from '../support/errors.js';
import { runGuarded } from '../support/guard.js';
import { cap, plural } from '../support/text.js';
import { isConversation } from './conversation.js';
import type { Settings } from './dataset.js';
import { MAX_ROW_BYTES } from './limits.js';
import { jsonBytes } from './pages.js';
import type { RawRow, RawRows } from './row.js';

/** Says what is wrong with a row, if anything. */
type Check = (row: RawRow) => string | undefined;

/** Throws an error that names the first rows which break the dataset's rules. */
export type Validator = (rows: readonly RawRow[], placeOf: RawRows['placeOf']) => Promise<void>;

const PROBLEMS_SHOWN = 10;

const generateRequestSchema = z.object({
  messages: z.array(
    z.object({ role: z.enum(['system', 'user', 'model', 'tool']), content: z.array(z.object({})) }),
  ),
});

export async function createValidator({ type, inputSchema, referenceSchema }: Settings): Promise<Validator> {
  const checks: Check[] = [checkSize];
  if (type === 'model') checks.push(checkModelInput);
  if (inputSchema) checks.push(await schemaCheck('input', inputSchema));
  if (referenceSchema) checks.push(await schemaCheck('reference', referenceSchema));
  const problemOf: Check = (row) =>
    checks.reduce<string | undefined>((found, check) => found ?? check(row), undefined);

  return async (rows, placeOf) => {
    // A schema's `pattern` is a user's regular expression, which may never finish.
    const results = await runGuarded(rows.map((row) => () => problemOf(row)));
    const bad = results.flatMap((result, index) => {
      const problem = result.ok ? result.value : `it could not be checked. ${messageOf(result.error)}`;
      return problem === undefined ? [] : [{ index, problem }];
    });
    if (bad.length === 0) return;
    const lines = bad.slice(0, PROBLEMS_SHOWN).map(({ index, problem }) => `${placeOf(index)}: ${problem}`);
    if (bad.length > lines.length) lines.push(`… and ${plural(bad.length - lines.length, 'more row')}.`);
    throw new InputError(lines.join('\n'));
  };
}

function checkSize(row: RawRow): string | undefined {
  return jsonBytes(row) > MAX_ROW_BYTES
    ? `it is larger than the limit of ${MAX_ROW_BYTES / 2 ** 20} MB a row.`
    : undefined;
}

function checkModelInput(row: RawRow): string | undefined {
  const { input } = row;
  return typeof input === 'string' || isConversation(row) || generateRequestSchema.safeParse(input).success
    ? undefined
    : 'a model’s input is a text or a GenerateRequest, such as {"messages":[{"role":"user","content":[{"text":"Hi"}]}]}.';
}

async function schemaCheck(column: 'input' | 'reference', schema: Record<string, unknown>): Promise<Check> {
  const { $schema: dialect, $async, ...body } = schema;
  const [Ajv, formats] = await Promise.all([
    /2019-09|2020-12/.test(String(dialect))
      ? import('ajv/dist/2020.js').then((module) => module.Ajv2020)
      : import('ajv').then((module) => module.Ajv),
    import('ajv-formats'),
  ]);
  const ajv = new Ajv({ strict: false, logger: false, ownProperties: true });
  formats.default.default(ajv);
  try {
    const validate = ajv.compile(body);
    return (row) => {
      // A reference is always optional. An input is not, once a schema describes it.
      // The schema is the flow's, so it describes what the flow is sent.
      const name = column === 'input' && row.flowInput !== undefined ? 'flowInput' : column;
      if (row[name] === undefined)
        return column === 'input' && !isConversation(row) ? 'it has no input.' : undefined;
      return validate(row[name]) ? undefined : describe(name, validate.errors?.at(-1));
    };
  } catch (error) {
    throw new InputError(`The ${column} schema is not a usable JSON Schema: ${cap(messageOf(error), 500)}`);
  }
}

function describe(column: string, error: ErrorObject | undefined): string {
  const detail: unknown = error?.params.additionalProperty ?? error?.params.allowedValues;
  const path = error?.instancePath.replaceAll('/', '.') ?? '';
  return `${cap(`${column}${path} ${error?.message}${detail === undefined ? '' : `: ${JSON.stringify(detail)}`}`, 300)}.`;
}
