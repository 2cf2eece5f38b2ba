import { execFile } from 'node:child_process';
import { promisify } from 'node:util';
import { messageOf, Refusal } from '../../../src-shared/errors.ts';
import { excerpt } from '../../../src-shared/shortened.ts';
import { IMPORT_LIMITS } from '../../../src-shared/transfer.ts';

const WAIT_MS = 10_000;
const CAUSE_CHARS = 300;

export async function installedCrontab(env: NodeJS.ProcessEnv): Promise<string> {
  try {
    const options = { env, timeout: WAIT_MS, killSignal: 'SIGKILL', maxBuffer: IMPORT_LIMITS.bytes } as const;
    return (await promisify(execFile)('crontab', ['-l'], options)).stdout;
  } catch (error) {
    const { code, stderr = '' } = error as NodeJS.ErrnoException & { stderr?: string };
    const instead = 'Import a file instead.';
    if (code === 'ENOENT')
      throw new Refusal('not_found', `Cron is not installed on this computer. ${instead}`);
    if (/no crontab/i.test(stderr))
      throw new Refusal('not_found', `You have no crontab on this computer. ${instead}`);
    throw new Refusal(
      'internal',
      `crontab -l failed (${excerpt(stderr || messageOf(error), CAUSE_CHARS)}). ${instead}`,
    );
  }
}
