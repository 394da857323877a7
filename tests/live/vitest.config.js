import { defineConfig } from 'vitest/config';
import base from '../../vitest.config.js';

// These install other people's programs from PyPI, npm and the Go module proxy, and run them.
export default defineConfig({
  test: {
    ...base.test,
    include: ['tests/live/**/*.test.ts'],
    exclude: [],
    globalSetup: [base.test.globalSetup, 'tests/live/run-app.ts'],
    maxConcurrency: 2,
    testTimeout: 900_000,
    hookTimeout: 900_000,
  },
});
