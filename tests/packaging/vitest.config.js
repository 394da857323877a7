import { defineConfig } from 'vitest/config';
import base from '../../vitest.config.js';

// These install from the npm registry.
export default defineConfig({
  test: {
    ...base.test,
    include: ['tests/packaging/*.test.ts'],
    exclude: [],
    testTimeout: 600_000,
    hookTimeout: 600_000,
    // Removing the installs takes a while.
    teardownTimeout: 120_000,
  },
});
