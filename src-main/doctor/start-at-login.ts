import type { Check } from '../../src-shared/doctor.ts';
import type { LoginItem } from '../host/ports.ts';

const title = 'Start at login';

export const NOT_RUNNING: Check = {
  title,
  status: 'warning',
  detail: 'Routines is not running, so nothing runs at its time and this cannot be checked.',
  fix: 'Open the app and turn on Start at login in its Settings, or start routines daemon from a service manager.',
};

/** Only the app has a `loginItem`. */
export async function checkStartAtLogin(loginItem: LoginItem | undefined): Promise<Check> {
  if (await loginItem?.isEnabled())
    return { title, status: 'ok', detail: 'Routines starts when you log in.' };
  if (loginItem) {
    const detail = 'After a restart, nothing runs until you open Routines.';
    return { title, status: 'warning', detail, fix: 'Turn on Start at login in Settings.' };
  }
  // A terminal inherits the other variables that a service manager sets, but this one names the process itself.
  if (process.env.SYSTEMD_EXEC_PID === String(process.pid))
    return { title, status: 'ok', detail: 'systemd started the daemon.' };
  return {
    title,
    status: 'warning',
    detail: 'systemd did not start the daemon, so it may not come back after a restart.',
    fix: 'Start routines daemon from a service manager, or use the app and turn on Start at login.',
  };
}
