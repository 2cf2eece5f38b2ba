import { ELECTRON_VITE, findElectron, run, SANDBOX_ARGS } from './electron.ts';

const command = [...ELECTRON_VITE, 'dev', '--watch', '--', ...SANDBOX_ARGS, ...process.argv.slice(2)];
process.exit(await run(command, { ELECTRON_EXEC_PATH: findElectron() }));
