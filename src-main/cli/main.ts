#!/usr/bin/env node
import { EXIT } from './exit-codes.ts';

const OLDEST_NODE = 24;

// An older Node would stumble on the rest, so that is loaded only after this check.
if (Number.parseInt(process.versions.node, 10) < OLDEST_NODE) {
  process.stderr.write(
    `routines: This is Node ${process.versions.node}, and Routines needs ${OLDEST_NODE} or later. ` +
      'Install a newer Node and put it first on your PATH.\n',
  );
  process.exitCode = EXIT.fault;
} else {
  // This file is the built entry, with links resolved, however it was started.
  void import('./program.ts').then(({ runCommand }) =>
    runCommand(process.argv.slice(2), import.meta.filename),
  );
}
