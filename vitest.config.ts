import { defineConfig } from 'vitest/config';

/** Only ever reached by a test that hangs: no test passes or fails on speed. */
const HANG_MS = 60_000;

export default defineConfig({
  test: {
    testTimeout: HANG_MS,
    hookTimeout: HANG_MS,
    projects: [
      {
        extends: true,
        test: { name: 'core', include: ['src-{main,shared}/**/*.test.ts', 'tests/core/**/*.test.ts'] },
      },
      {
        extends: true,
        test: { name: 'window', include: ['src-renderer/**/*.test.{ts,tsx}'], environment: 'jsdom' },
      },
      // These run the built command, so `npm run build` comes first.
      { extends: true, test: { name: 'daemon', include: ['tests/{daemon,faults,jobs}/**/*.test.ts'] } },
    ],
  },
});
