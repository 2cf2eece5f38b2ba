import { defineConfig } from '@playwright/test';

// These are only ever reached by a test that hangs: no test passes or fails on speed.
export default defineConfig({
  testDir: 'tests/app',
  timeout: 240_000,
  expect: { timeout: 30_000 },
  // On Linux each worker has a desktop of its own. Elsewhere there is one screen, one pointer and one tray.
  workers: process.platform === 'linux' ? 2 : 1,
  forbidOnly: Boolean(process.env.CI),
  reporter: 'list',
});
