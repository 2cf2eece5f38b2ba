import { randomBytes } from 'node:crypto';
import { accessSync, constants } from 'node:fs';
import { isAbsolute, join } from 'node:path';
import { Refusal } from '../../../src-shared/errors.ts';
import type { Address } from './address.ts';

/** The size of `sun_path`, less its closing NUL. */
const PATH_BYTES = { linux: 107, other: 103 };

export function chooseAddress(home: string, env: NodeJS.ProcessEnv, platform: NodeJS.Platform): Address {
  if (platform === 'win32') {
    // Pipe names are shared by all users, so a name that could be guessed could be taken first.
    return {
      path: `\\\\.\\pipe\\routines-${randomBytes(12).toString('hex')}`,
      token: randomBytes(32).toString('hex'),
    };
  }
  const runtimeFolder = env.ROUTINES_HOME?.trim() ? undefined : usableFolder(env.XDG_RUNTIME_DIR);
  const path = join(runtimeFolder ?? home, 'routines.sock');
  const bytes = Buffer.byteLength(path);
  const limit = platform === 'linux' ? PATH_BYTES.linux : PATH_BYTES.other;
  if (bytes > limit) {
    throw new Refusal(
      'too_large',
      `The socket's path ${path} is ${bytes} bytes long, and the system allows ${limit}. ` +
        `Set ${runtimeFolder ? 'XDG_RUNTIME_DIR' : 'ROUTINES_HOME'} to a shorter path; a symbolic link will do.`,
    );
  }
  return { path };
}

/** After `su`, or in a container, the variable often names a folder that is missing or someone else's. */
function usableFolder(folder: string | undefined): string | undefined {
  if (!folder || !isAbsolute(folder)) return undefined;
  try {
    accessSync(folder, constants.W_OK | constants.X_OK);
    return folder;
  } catch {
    return undefined;
  }
}
