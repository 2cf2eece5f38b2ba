import { homedir } from 'node:os';
import { resolve } from 'node:path';
import which from 'which';

/** On Windows it is `Path`, unless the bot's variables spell it otherwise. */
function pathIn(env: NodeJS.ProcessEnv): string | undefined {
  const name =
    process.platform === 'win32' ? Object.keys(env).findLast((key) => /^path$/i.test(key)) : 'PATH';
  return name && env[name];
}

/** Where a terminal in `cwd` with these variables would find the program. */
export async function findProgram(
  command: string,
  env: NodeJS.ProcessEnv,
  cwd: string,
): Promise<string | null> {
  if (/[\\/]/.test(command))
    return which(resolve(cwd, command.replace(/^~(?=[\\/])/, homedir)), { nothrow: true });
  const path = pathIn(env);
  // Given no path, `which` would search this program's own.
  return path ? which(command, { path, nothrow: true }) : null;
}
