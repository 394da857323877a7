import { execFile } from 'node:child_process';
import { cpSync, existsSync, mkdirSync, mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { extname, join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { promisify } from 'node:util';

const APPS = fileURLToPath(new URL('apps/', import.meta.url));

/** Installs are kept between runs, outside the repository. */
export const INSTALLS = process.env.TRACEGRADE_LIVE_INSTALLS ?? join(tmpdir(), 'tracegrade-live');

export const exec = (file, args, options = {}) =>
  promisify(execFile)(file, args, { maxBuffer: 2 ** 26, timeout: 800_000, ...options });

const UV = join(INSTALLS, 'tools/bin/uv');

/** Vitest runs this once, before the test files, which would otherwise all install it at the same time. */
export async function setup() {
  if (existsSync(UV)) return;
  await exec('python3', ['-m', 'venv', '--clear', join(INSTALLS, 'tools')]);
  await exec(join(INSTALLS, 'tools/bin/pip'), ['install', 'uv==0.13.15']);
}

/** A virtual environment with these packages, given as `uv pip install` takes them. Gives the folder of its programs. */
export async function installPython(name: string, packages: string[]) {
  mkdirSync(INSTALLS, { recursive: true });
  const folder = join(INSTALLS, name);
  const env = { ...process.env, UV_PYTHON_DOWNLOADS: 'never' };
  await exec(UV, ['venv', '--allow-existing', folder], { env });
  await exec(UV, ['pip', 'install', '--compile-bytecode', '--python', folder, ...packages], { env });
  return join(folder, 'bin');
}

const copied = new Set<string>();

function copyOf(folder: string) {
  for (const name of [folder, 'scenario.json']) {
    if (!copied.has(name)) cpSync(join(APPS, name), join(INSTALLS, name), { recursive: true });
    copied.add(name);
  }
  return join(INSTALLS, folder);
}

/** Each installs what an app pins, and gives the command that runs it. */
const INSTALLERS = {
  async '.py'(file) {
    const script = join(copyOf('python'), file);
    const env = { ...process.env, UV_PYTHON_DOWNLOADS: 'never' };
    await exec(UV, ['sync', '--script', script], { env });
    return [(await exec(UV, ['python', 'find', '--script', script], { env })).stdout.trim(), script];
  },
  async '.js'(file) {
    const cwd = copyOf('node');
    const options = ['--ignore-scripts', '--no-audit', '--no-fund', '--prefer-offline'];
    await exec('npm', ['install', ...options], { cwd });
    return [process.execPath, join(cwd, file)];
  },
  async '.go'(file) {
    const cwd = copyOf('go');
    await exec('go', ['build', '-mod=mod', '-o', 'app', file], { cwd });
    return [join(cwd, 'app')];
  },
};

const installed = new Map<string, Promise<string[]>>();

/** Installs run one at a time, since apps share their folders. */
function install(file: string) {
  const after = Promise.allSettled(installed.values());
  if (!installed.has(file))
    installed.set(
      file,
      after.then(() => INSTALLERS[extname(file)](file)),
    );
  return installed.get(file);
}

/** No framework may report on its use, look for updates, download prices or ask a cloud for credentials. */
export const QUIET = {
  METADATA_SERVER_DETECTION: 'none',
  NO_GCE_CHECK: 'true',
  AWS_EC2_METADATA_DISABLED: 'true',
  DO_NOT_TRACK: '1',
  ANONYMIZED_TELEMETRY: 'false',
  CREWAI_DISABLE_TELEMETRY: 'true',
  CREWAI_DISABLE_TRACKING: 'true',
  CREWAI_DISABLE_VERSION_CHECK: 'true',
  CREWAI_TRACING_ENABLED: 'false',
  HAYSTACK_TELEMETRY_ENABLED: 'false',
  HF_HUB_OFFLINE: '1',
  LITELLM_LOCAL_MODEL_COST_MAP: 'true',
  LITELLM_LOCAL_ANTHROPIC_BETA_HEADERS: 'true',
  LITELLM_LOCAL_AUTOROUTER_PRESETS: 'true',
  MASTRA_TELEMETRY_DISABLED: '1',
  RAGAS_DO_NOT_TRACK: 'true',
  TRACELOOP_TELEMETRY: 'false',
  TRACELOOP_METRICS_ENABLED: 'false',
};

/** Runs an app with none of the caller's keys, and with the scripted model as its proxy to every other host. */
export async function runApp(command: string, { modelUrl, otlpUrl }) {
  const [file, ...args] = command.split(' ');
  mkdirSync(INSTALLS, { recursive: true });
  const [program, ...script] = await install(file);
  const home = mkdtempSync(join(INSTALLS, 'home-'));
  const env = {
    ...QUIET,
    PATH: process.env.PATH,
    HOME: home,
    HTTP_PROXY: modelUrl,
    HTTPS_PROXY: modelUrl,
    NO_PROXY: '127.0.0.1',
    MODEL_URL: modelUrl,
    SCENARIO: join(INSTALLS, 'scenario.json'),
    TRACEGRADE_EXPORTER: new URL('../../dist/sdk/genkit.js', import.meta.url).href,
    OPENAI_BASE_URL: `${modelUrl}/v1`,
    OPENAI_API_BASE: `${modelUrl}/v1`,
    ANTHROPIC_BASE_URL: modelUrl,
    GOOGLE_GEMINI_BASE_URL: modelUrl,
    LANGSMITH_ENDPOINT: modelUrl,
    OPENAI_API_KEY: 'unused',
    ANTHROPIC_API_KEY: 'unused',
    GEMINI_API_KEY: 'unused',
    OTEL_EXPORTER_OTLP_ENDPOINT: otlpUrl,
    OTEL_RESOURCE_ATTRIBUTES: 'tracegrade.release=1.4.0',
  };
  try {
    return await exec(program, [...script, ...args], { cwd: home, env, timeout: 300_000 });
  } finally {
    rmSync(home, { recursive: true, force: true });
  }
}
