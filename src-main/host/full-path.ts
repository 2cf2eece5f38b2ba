/** Apart from processes/working-folder.ts, so that a command can compare folders without loading what starts programs. */
import { homedir } from 'node:os';
import { resolve } from 'node:path';

/** A bot's folder as a full path. `~`, a relative path and none at all start from home, never from where the app did. */
export function workingFolder(cwd = ''): string {
  return resolve(homedir(), cwd.trim().replace(/^~(?=$|[\\/])/, '.'));
}
