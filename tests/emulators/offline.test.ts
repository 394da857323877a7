import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { writeFileSync } from 'node:fs';
import { createServer } from 'node:http';
import { join } from 'node:path';
import { Firestore } from '@google-cloud/firestore';
import { afterAll, beforeAll, expect, test } from 'vitest';
import { hostingHeaders } from '../../dist/cli/package.js';
import { createClient } from '../../sdk/client.js';
import { builtClone, freePorts, readJson } from '../deploy/support.js';
import { ROOT, runCli } from '../support/cli.js';
import { flowSpans, otlp } from '../support/spans.js';
import { button, expectText, inBrowser, visit } from '../web/browser.js';

const PROJECT = 'demo-tracegrade';
const cwd = builtClone();
/** Stands where firebase-tools would find Google, the npm registry and an editor's extension. */
const outside = createServer((request, response) => {
  reached.push(request.url);
  response.end();
});
outside.on('clientError', (error, socket) => {
  if (error.code === 'HPE_INVALID_METHOD') reached.push('a TLS handshake');
  socket.destroy();
});
const reached: string[] = [];
let emulators, url: string, authHost: string, firestoreHost: string, admin;
let output = '';

const asOwner = (...args: string[]) =>
  runCli([...args, '--project', PROJECT, '--json'], {
    cwd,
    env: { FIREBASE_AUTH_EMULATOR_HOST: authHost, FIRESTORE_EMULATOR_HOST: firestoreHost },
  });

async function account(action: 'signUp' | 'signInWithPassword', email: string) {
  const response = await fetch(
    `http://${authHost}/identitytoolkit.googleapis.com/v1/accounts:${action}?key=any`,
    {
      method: 'POST',
      headers: { 'content-type': 'application/json' },
      body: JSON.stringify({ email, password: 'tracegrade', returnSecureToken: true }),
    },
  );
  const { idToken, localId } = await response.json();
  expect(idToken).toBeTypeOf('string');
  return { uid: localId, client: createClient({ url, key: idToken }) };
}

beforeAll(async () => {
  const names = ['hosting', 'functions', 'auth', 'hub', 'eventarc', 'tasks', 'logging'];
  const ports = await freePorts(names.length);
  const firebase = readJson(cwd, 'firebase.json');
  names.forEach((name, index) => (firebase.emulators[name] = { host: '127.0.0.1', port: ports[index] }));
  writeFileSync(join(cwd, 'firebase.json'), JSON.stringify(firebase));
  url = `http://127.0.0.1:${firebase.emulators.hosting.port}`;
  authHost = `127.0.0.1:${firebase.emulators.auth.port}`;

  await once(outside.listen(0, '127.0.0.1'), 'listening');
  const { port } = outside.address();
  emulators = spawn(process.execPath, [join(ROOT, 'scripts/emulators.js'), '--offline'], {
    cwd,
    env: {
      ...process.env,
      TRACEGRADE_AUTH: 'true',
      // The emulators of other checkouts leave their addresses there.
      TMPDIR: process.env.TRACEGRADE_TEST_TMP,
      HOME: cwd,
      GOOGLE_APPLICATION_CREDENTIALS: undefined,
      FIREBASE_API_URL: `https://127.0.0.1:${port}`,
      npm_config_registry: `http://127.0.0.1:${port}`,
      VSCODE_WEBHOOK_PORT: String(port),
      FUNCTIONS_DISCOVERY_TIMEOUT: '60',
    },
  });
  await new Promise<void>((resolve, reject) => {
    for (const stream of [emulators.stdout, emulators.stderr]) {
      stream.on('data', (text) => {
        output += text;
        if (output.includes('All emulators ready') && output.includes(`running at ${url}`)) resolve();
      });
    }
    emulators.once('exit', () => reject(new Error(output)));
  });
  firestoreHost = /FIRESTORE_EMULATOR_HOST=(\S+)/.exec(output)[1];
  admin = (await account('signInWithPassword', 'admin@example.com')).client;
});

afterAll(async () => {
  if (emulators.exitCode === null) {
    emulators.kill('SIGTERM');
    expect(await once(emulators, 'exit')).toEqual([0, null]);
  }
  outside.close();
});

test("a trace goes through Hosting's rewrites to a score, with the owner's first key and not without", async () => {
  const { key } = JSON.parse((await asOwner('keys', 'create', '--role', 'ingest')).stdout);
  const fact = 'Dogs sleep a lot.';
  const spans = flowSpans({ input: 'Why?', output: fact, steps: [{ name: 'factModified', output: [fact] }] });
  const send = (headers: object) =>
    fetch(`${url}/v1/traces`, {
      method: 'POST',
      headers: { 'content-type': 'application/json', ...headers },
      body: JSON.stringify(otlp(spans)),
    });
  expect((await send({})).status).toBe(401);
  expect((await send({ authorization: `Bearer ${key}` })).status).toBe(200);

  const params = { traceId: spans[0].traceId };
  await expect
    .poll(async () => (await admin.request('GET /api/v1/traces/:traceId', { params })).cases[0].scores, {
      timeout: 80_000,
    })
    .toMatchObject([
      { metric: 'mentions_dogs', state: 'scored', value: true },
      { metric: 'quotes_context', state: 'scored', value: true },
    ]);
});

test("a Firestore client's document starts a run", async () => {
  writeFileSync(join(cwd, 'pets.jsonl'), '{"input":"a","output":"Dogs"}\n{"input":"b","output":"Cats"}\n');
  const { key } = await admin.request('POST /api/v1/keys', { body: { role: 'write' } });
  const imported = await runCli(['datasets', 'import', 'pets.jsonl', '--url', url], {
    cwd,
    env: { TRACEGRADE_KEY: key },
  });
  expect(imported).toMatchObject({ code: 0 });
  process.env.FIRESTORE_EMULATOR_HOST = firestoreHost;
  const db = new Firestore({ projectId: PROJECT });
  await db.doc('runs/asked').create({ dataset: 'pets', metrics: ['mentions_dogs'] });
  await expect
    .poll(async () => (await db.doc('runs/asked').get()).data(), { timeout: 60_000 })
    .toMatchObject({ state: 'done', aggregates: [{ metric: 'mentions_dogs', scored: 2, mean: 0.5 }] });
  await db.terminate();
});

test('signing up grants nothing, a grant gives its role alone, and revoking ends the session', async () => {
  const email = 'new@example.com';
  const signedUp = await account('signUp', email);
  await expect(signedUp.client.request('GET /api/v1/me')).rejects.toMatchObject({ status: 403 });

  const unverified = await asOwner('people', 'grant', email, '--role', 'read');
  expect(unverified).toMatchObject({ code: 2, stderr: expect.stringContaining('has not verified') });
  expect(await asOwner('people', 'grant', signedUp.uid, '--role', 'read')).toMatchObject({ code: 0 });
  const { client } = await account('signInWithPassword', email);
  const signedInAt = Date.now();
  expect(await client.request('GET /api/v1/me')).toMatchObject({ name: email, role: 'read' });
  await expect(client.request('GET /api/v1/keys')).rejects.toMatchObject({ status: 403 });
  expect(JSON.parse((await asOwner('people', 'list')).stdout).people).toContainEqual({
    uid: signedUp.uid,
    email,
    role: 'read',
  });

  // Firebase Auth revokes to the second.
  await expect.poll(() => Date.now() - signedInAt).toBeGreaterThan(1000);
  expect(await asOwner('people', 'revoke', email)).toMatchObject({ code: 0 });
  await expect(client.request('GET /api/v1/me')).rejects.toMatchObject({ status: 401 });
  const again = await account('signInWithPassword', email);
  await expect(again.client.request('GET /api/v1/me')).rejects.toMatchObject({ status: 403 });
});

inBrowser('signing in with an account', () => {
  test('a password is reset, an address is verified, and no tab outlasts a sign-out in another', async () => {
    const email = 'reviewer@example.com';
    await account('signUp', email);
    const emails = async () =>
      (await (await fetch(`http://${authHost}/emulator/v1/projects/${PROJECT}/oobCodes`)).json()).oobCodes;
    const page = await visit(`${url}/metrics`, {
      provokes: /status of 40[13]/,
      alsoAsks: `http://${authHost}`,
    });
    const main = page.getByRole('main');
    async function signIn(): Promise<void> {
      await page.getByLabel('Email').fill(email);
      await page.getByLabel('Password').fill('tracegrade');
      await button(page, 'Sign in').click();
    }
    await page.getByLabel('Email').fill(email);
    await button(page, 'Forgot your password?').click();
    await expectText(main, `If ${email} has an account`);
    await signIn();
    await button(page, 'Send me a link to verify it').click();
    await expectText(main, `A link is on its way to ${email}`);
    const sent = await emails();
    expect(sent).toMatchObject([
      { email, requestType: 'PASSWORD_RESET' },
      { email, requestType: 'VERIFY_EMAIL' },
    ]);
    await fetch(sent[1].oobLink);
    expect(await asOwner('people', 'grant', email, '--role', 'write')).toMatchObject({ code: 0 });
    await button(page, 'Check again').click();

    const other = await page.context().newPage();
    await other.goto('/metrics');
    await expectText(other.getByRole('banner').first(), `${email} · write`);
    await button(page, 'Sign out').click();
    await expectText(other.getByRole('heading'), /^Sign in$/);
  });
});

test("Hosting sends the local server's headers, and lets the UI reach the Auth emulator", async () => {
  const { headers } = await fetch(`${url}/traces/any`);
  expect(headers.get('content-security-policy')).toContain(`connect-src http://${authHost} 'self'`);
  for (const [name, value] of Object.entries(hostingHeaders())) {
    expect(headers.get(name).replaceAll(` http://${authHost}`, '')).toBe(value);
  }
});

test('sweep is fired, nothing fails, and nothing is asked of Google or the registry', async () => {
  await expect.poll(() => output).toMatch(/Finished "us-central1-tracegrade.sweep"/);
  expect(output).not.toMatch(/failed/i);
  expect(reached.filter((path) => path !== '/vscode/notify')).toEqual([]);
});
