import { resolve } from 'node:path';
import { defineConfig } from 'vitest/config';

export default defineConfig({
  test: {
    include: ['test/**/*.test.ts'],
    // Most tests wait for processes and servers, so more can run at once than there are cores.
    maxWorkers: 3,
    // Feeds note there which stores they have used.
    env: { XDG_STATE_HOME: resolve('.tools/state') },
    globalSetup: ['test/support/install-programs.ts'],
    setupFiles: ['test/support/seed.ts'],
    testTimeout: 180_000,
    hookTimeout: 240_000,
  },
});
