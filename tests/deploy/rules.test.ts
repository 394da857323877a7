// What the rules allow can only be tried on Google's emulator: see tests/google-emulators.
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import plugin from '@firebase/eslint-plugin-security-rules';
import { Linter } from 'eslint';
import { expect, test } from 'vitest';
import { z } from 'zod';
import { allows, ROLE_CLAIM, ROLES } from '../../functions/src/core/access/role.js';
import { runRequestSchema } from '../../functions/src/core/runs/run.js';
import { ROOT } from '../support/cli.js';

const rules = readFileSync(join(ROOT, 'firestore.rules'), 'utf8');
const lint = (text: string) =>
  new Linter().verify(text, plugin.configs['flat/recommended'], 'firestore.rules');
const listAfter = (start: string) => rules.split(start)[1].split(']')[0].match(/\w+/g);

test("the rules parse in Firebase's grammar and open nothing", () => {
  expect(lint(rules)).toEqual([]);
});

test('a broken or open copy does not', () => {
  expect(lint(rules.replace('allow read: if', 'allow read if if'))).toMatchObject([{ fatal: true }]);
  expect(lint(rules.replace(/allow create:[^;]+/, 'allow write: if true'))).toMatchObject([
    { ruleId: expect.stringContaining('no-open-writes') },
  ]);
});

test('only runs can be read or created, by the roles that may through the API', () => {
  expect(rules.match(/match \S+|allow [^:]+/g)).toEqual([
    'match /databases/{database}/documents',
    'match /runs/{runId}',
    'allow read',
    'allow create',
  ]);
  expect(rules).toContain(`token.get('${ROLE_CLAIM}'`);
  expect(listAfter('allow read: if hasRole([')).toEqual(ROLES.filter((role) => allows(role, 'read')));
  expect(listAfter('allow create: if hasRole([')).toEqual(ROLES.filter((role) => allows(role, 'write')));
});

test("a run request has the API's fields and bounds", () => {
  const { properties } = z.toJSONSchema(runRequestSchema);
  expect(listAfter('hasOnly([').sort()).toEqual(Object.keys(properties).sort());
  for (const [key, { type, maximum, maxLength, maxItems }] of Object.entries(properties)) {
    const [call, bound] = {
      boolean: [`isFlag(data, '${key}')`, 'is bool'],
      string: [
        `isName(data, '${key}')`,
        `is string && data[key].size() >= 1 && data[key].size() <= ${maxLength})`,
      ],
      number: [`isNumber(data, '${key}')`, 'is number'],
      object: [`isMap(data, '${key}')`, 'is map'],
      integer: [`isCount(data, '${key}', ${maximum})`, 'is int'],
      array: [`isList(data, '${key}')`, `is list && data[key].size() <= ${maxItems})`],
    }[type];
    expect(rules).toContain(`&& ${call}`);
    expect(rules).toContain(bound);
  }
});
