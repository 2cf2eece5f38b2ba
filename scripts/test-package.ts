import { spawnSync } from 'node:child_process';
import which from 'which';
import { NO_KEYRING } from '../tests/support/private-keyring.ts';
import { findElectron, PLAYWRIGHT, run } from './electron.ts';

function obstacle(): string | undefined {
  if (!which.sync('apt-get', { nothrow: true })) return 'This system has no apt.';
  if (process.getuid?.() !== 0) return 'You are not root. Try: sudo env "PATH=$PATH" npm run test:package';
  if (spawnSync('dpkg', ['--status', 'routines']).status === 0) {
    return 'Routines is installed here, and the test would remove it. To go ahead: apt-get purge routines';
  }
  return NO_KEYRING || undefined;
}

const why = obstacle();
if (why) {
  console.error(
    `This test installs and removes a .deb, so it needs root on a spare Debian or Ubuntu machine.\n${why}`,
  );
  process.exit(1);
}
const tests = [...PLAYWRIGHT, '--config=tests/package/playwright.config.ts', ...process.argv.slice(2)];
const env = { ROUTINES_TEST_ELECTRON: findElectron() };
process.exit(await run(tests, env));
