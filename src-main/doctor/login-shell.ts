import type { Check } from '../../src-shared/doctor.ts';
import { messageOf } from '../../src-shared/errors.ts';
import { loginEnvironment } from '../host/processes/login-environment.ts';
import { userShell } from '../host/processes/user-shell.ts';
import { counted } from '../host/text.ts';

/** Logs in afresh, so that a mended profile shows as mended. */
export async function checkLoginShell(): Promise<{ check: Check; env: NodeJS.ProcessEnv }> {
  const title = 'Login shell';
  let fault: string | undefined;
  const env = await loginEnvironment({ error: (_line, cause) => (fault = messageOf(cause)) })();
  if (process.platform === 'win32') {
    const detail = 'Scripts run in PowerShell, with the variables that Routines was started with.';
    return { env, check: { title, status: 'ok', detail } };
  }
  const shell = userShell(process.env);
  if (fault === undefined) {
    const folders = counted(env.PATH?.split(':').length ?? 0, 'folder');
    return { env, check: { title, status: 'ok', detail: `${shell} logs in, with ${folders} on its PATH.` } };
  }
  return {
    env,
    check: {
      title,
      status: 'problem',
      detail: `Its variables could not be read, so bots may not find your tools: ${fault}`,
      fix: `Run ${shell} -i -l -c env in a terminal, and take out of your profile whatever waits or exits. If that shell is gone, choose another with chsh.`,
    },
  };
}
