// llama.cpp's server from conda-forge, with open models from Hugging Face.
import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { existsSync } from 'node:fs';
import { createServer } from 'node:net';
import { basename, join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { vi } from 'vitest';
import { exec, installPython, INSTALLS } from './run-app.js';

export const JUDGE = 'HuggingFaceTB/SmolLM2-1.7B-Instruct';
export const EMBEDDER = 'sentence-transformers/all-MiniLM-L6-v2';

const CONVERTER = fileURLToPath(new URL('apps/python/to_gguf.py', import.meta.url));
const PACKAGES = ['gguf==0.19.0', 'huggingface-hub==2.8.0', 'ml-dtypes==0.7.0', 'safetensors==0.8.0'];

async function install(name: string) {
  const [folder, file] = [join(INSTALLS, 'llama'), join(INSTALLS, `${basename(name)}.gguf`)];
  const program = join(folder, 'bin/llama-server');
  if (!existsSync(program))
    await exec('micromamba', [
      'create',
      '-y',
      '-q',
      '-p',
      folder,
      '-c',
      'conda-forge',
      'llama.cpp=9222=cpu*',
    ]);
  if (!existsSync(file)) {
    const env = { ...process.env, HF_HUB_DISABLE_TELEMETRY: '1' };
    await exec(join(await installPython('gguf', PACKAGES), 'python'), [CONVERTER, name, file], { env });
  }
  return { program, file };
}

export async function startLlama(name: string, args: string[]) {
  const { program, file } = await install(name);
  const probe = createServer();
  await once(probe.listen(0, '127.0.0.1'), 'listening');
  const { port } = probe.address();
  await new Promise((resolve) => probe.close(resolve));
  const url = `http://127.0.0.1:${port}`;
  const child = spawn(program, ['--model', file, '--port', String(port), '--offline', '--metrics', ...args], {
    stdio: 'ignore',
  });
  await vi.waitUntil(async () => (await fetch(`${url}/health`).catch(() => undefined))?.ok, {
    timeout: 120_000,
    interval: 500,
  });
  return {
    settings: { provider: 'openai-compatible', baseUrl: `${url}/v1`, model: basename(name) },
    /** By the server's own count. */
    async generatedTokens() {
      return Number(
        /^llamacpp:tokens_predicted_total (\S+)/m.exec(await (await fetch(`${url}/metrics`)).text())[1],
      );
    },
    async stop() {
      child.kill('SIGKILL');
      await once(child, 'exit');
    },
  };
}
