import { findElectron, PLAYWRIGHT, run } from './electron.ts';
import { withVirtualDesktop } from './virtual-desktop.ts';

const env = { ROUTINES_TEST_ELECTRON: findElectron() };
process.exit(await withVirtualDesktop(() => run([...PLAYWRIGHT, ...process.argv.slice(2)], env)));
