import { defineConfig } from 'vitest/config';

/** Only ever reached by a test that hangs. opencode retries a failing model for over a minute. */
const HANG_MS = 300_000;

export default defineConfig({
  root: import.meta.dirname,
  test: {
    include: ['*.test.ts'],
    testTimeout: HANG_MS,
    hookTimeout: HANG_MS,
    maxConcurrency: 2,
    reporters: 'verbose',
  },
});
