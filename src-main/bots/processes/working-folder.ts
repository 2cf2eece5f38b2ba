import { access, constants, stat } from 'node:fs/promises';
import { homedir } from 'node:os';
import { resolve } from 'node:path';

/** A bot's folder as a full path. `~`, a relative path and none at all start from home, never from where the app did. */
export function workingFolder(cwd = ''): string {
  return resolve(homedir(), cwd.trim().replace(/^~(?=$|[\\/])/, '.'));
}

/** Why nothing can run in `folder`, with the fix; undefined when it can. */
export async function folderFault(folder: string): Promise<string | undefined> {
  try {
    if (!(await stat(folder)).isDirectory()) return `${folder} is a file. Choose a folder for the bot.`;
    await access(folder, constants.X_OK);
    return undefined;
  } catch (error) {
    return (error as NodeJS.ErrnoException).code === 'EACCES'
      ? `You may not enter the folder ${folder}. Change its permissions, or choose another for the bot.`
      : `The folder ${folder} does not exist. Create it, or choose another for the bot.`;
  }
}
