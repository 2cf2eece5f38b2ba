import { existsSync, mkdirSync, symlinkSync, writeFileSync } from 'node:fs';
import { delimiter, join } from 'node:path';

/** All that a test's routines, and the app itself, can find by name. */
const TOOLS =
  `awk basename bash bwrap cat chmod cp cut date dbus-send df dirname du echo env false find git grep head hostname id kill
  ln ls mkdir mktemp mv printf ps pwd readlink rm sed seq sh sleep sort tail tee test touch tr true uname uptime wc xargs
  yes`.split(/\s+/);

/**
 * Gives the user with this home a PATH of plain tools only, in the login shell too, so that the app cannot find an
 * agent that is installed on this computer. A test adds a program by putting it in `<home>/bin`.
 */
export function confinePath(home: string): string {
  const bin = join(home, 'bin');
  mkdirSync(bin);
  if (process.platform === 'win32') {
    const system = join(process.env.SystemRoot!, 'System32');
    return [bin, system, join(system, 'WindowsPowerShell', 'v1.0')].join(delimiter);
  }
  const tools = join(home, 'tools');
  mkdirSync(tools);
  for (const name of TOOLS) {
    const found = [`/usr/bin/${name}`, `/bin/${name}`].find((path) => existsSync(path));
    if (found) symlinkSync(found, join(tools, name));
  }
  const path = [bin, tools].join(delimiter);
  // The system's own profile, which is read first, names the system's folders.
  writeFileSync(join(home, '.profile'), `export PATH='${path}'\n`);
  return path;
}
