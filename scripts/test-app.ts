import { findElectron, PLAYWRIGHT, run } from './electron.ts';

const env = { ROUTINES_TEST_ELECTRON: findElectron() };
process.exit(await run([...PLAYWRIGHT, ...process.argv.slice(2)], env));
