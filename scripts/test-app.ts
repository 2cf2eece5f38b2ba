import { join } from 'node:path';
import { findElectron, PROJECT, run } from './electron.ts';
import { withVirtualDesktop } from './virtual-desktop.ts';

const playwright = [process.execPath, join(PROJECT, 'node_modules/@playwright/test/cli.js'), 'test'];
const env = { ROUTINES_TEST_ELECTRON: findElectron() };
process.exit(await withVirtualDesktop(() => run([...playwright, ...process.argv.slice(2)], env)));
