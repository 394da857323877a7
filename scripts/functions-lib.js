import { cpSync, rmSync } from 'node:fs';
import { bundleForDeploy } from '../dist/cli/deploy/bundle.js';

/** Fills functions/lib from dist/, so that the deployed code is the very text that ran locally. */
export async function buildFunctionsLib() {
  rmSync('functions/lib', { recursive: true, force: true });
  cpSync('dist/functions/src', 'functions/lib/src', { recursive: true });
  try {
    await bundleForDeploy('firebase.json', 'functions/tracegrade.config.ts');
  } catch (error) {
    if (error.name !== 'InputError') throw error;
    console.error(`Error: ${error.message}`);
    process.exit(2);
  }
}
