import { spawnSync } from 'node:child_process';
import { existsSync, globSync, statSync } from 'node:fs';
import { join } from 'node:path';
import { ELECTRON_VITE, findElectron, PROJECT, run, SANDBOX_ARGS } from './electron.ts';

const SOURCES = ['src-*/**', 'package*.json', 'electron.vite.config.ts'];
/** The build writes this last. */
const BUILT = join(PROJECT, 'out/renderer/index.html');
const STATUS_MS = 10_000;

function isBuildCurrent(): boolean {
  if (!existsSync(BUILT)) return false;
  const builtAt = statSync(BUILT).mtimeMs;
  return globSync(SOURCES, { cwd: PROJECT }).every((path) => statSync(join(PROJECT, path)).mtimeMs < builtAt);
}

function isRunning(): boolean {
  const status = spawnSync(process.execPath, [join(PROJECT, 'out/main/cli.js'), 'status'], {
    timeout: STATUS_MS,
  });
  return status.status === 0;
}

if (!isBuildCurrent()) {
  // A build would swap the files under the running app, which loads its window from them each time it opens.
  if (isRunning()) console.log('Routines is already running. Quit it and start again to get your changes.');
  else if ((await run([...ELECTRON_VITE, 'build', '--logLevel', 'warn'])) !== 0) process.exit(1);
}
process.exit(await run([findElectron(), PROJECT, ...SANDBOX_ARGS, ...process.argv.slice(2)]));
