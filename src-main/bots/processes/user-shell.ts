import { userInfo } from 'node:os';

function accountShell(): string | null {
  try {
    return userInfo().shell;
  } catch {
    // A container's user may have no account.
    return null;
  }
}

/** The user's shell on Linux and macOS. A service account's "shell" only turns logins away. */
export function userShell(env: NodeJS.ProcessEnv): string {
  const shell = env.SHELL?.trim() || accountShell();
  return !shell || /\/(nologin|false)$/.test(shell) ? '/bin/sh' : shell;
}
