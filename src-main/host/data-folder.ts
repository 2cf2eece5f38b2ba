import { resolve } from 'node:path';
import envPaths from 'env-paths';

export const PRIVATE_FOLDER = 0o700;
export const PRIVATE_FILE = 0o600;

/** The same for the app and the command. */
export function dataFolder(env: NodeJS.ProcessEnv = process.env): string {
  return env.ROUTINES_HOME ? resolve(env.ROUTINES_HOME) : envPaths('routines', { suffix: '' }).data;
}
