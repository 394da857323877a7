import { defineConfig } from 'vitest/config';

export default defineConfig({
  test: {
    include: ['tests/**/*.test.ts'],
    // These need package registries or Java, or start so many apps that CI has no time for them. Each has a config of its own.
    exclude: ['tests/packaging/**', 'tests/google-emulators/**', 'tests/live/**', 'tests/**/*.long.test.ts'],
    globalSetup: 'tests/support/temp-root.ts',
    // Many tests start real servers and apps, and CI machines are slow.
    testTimeout: 90_000,
    hookTimeout: 120_000,
    // They also spend much of their time waiting for those, so one worker more than CI has cores is the quickest.
    maxWorkers: 3,
    expect: { poll: { timeout: 30_000, interval: 100 } },
    env: { METADATA_SERVER_DETECTION: 'none', NO_UPDATE_NOTIFIER: '1', CI: 'true', NO_COLOR: '1' },
  },
});
