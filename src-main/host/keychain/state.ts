/** Whether the keychain is there and open. The native module cannot say that without asking the owner to unlock it. */
import { execFile } from 'node:child_process';
import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { promisify } from 'node:util';
import type { Keychain } from '../ports.ts';

export type State = Awaited<ReturnType<Keychain['state']>>;

const ANSWER_MS = 5000;

export const LOCKED = 'The keychain is locked. Unlock it, and try again.';
/** Not `none`, which would put new values into a file on a computer that has a keychain. */
export const SILENT =
  'The keychain does not answer. If it shows a prompt, answer that; otherwise log out and in again. To do without it, start Routines with ROUTINES_KEYCHAIN=off.';

const SERVICE = 'org.freedesktop.secrets';

interface Call {
  path: string;
  face: string;
  method: string;
  words: string[];
}

/** A system with a session bus has at least one of these: they come with D-Bus, systemd and GLib. */
const BUS_CLIENTS: Record<string, (call: Call, address: string) => string[]> = {
  'dbus-send': ({ path, face, method, words }) => [
    '--session',
    '--print-reply',
    `--dest=${SERVICE}`,
    path,
    `${face}.${method}`,
    ...words.map((word) => `string:${word}`),
  ],
  busctl: ({ path, face, method, words }, address) => [
    `--address=${address}`,
    'call',
    SERVICE,
    path,
    face,
    method,
    's'.repeat(words.length),
    ...words,
  ],
  gdbus: ({ path, face, method, words }) => [
    'call',
    '--session',
    '--dest',
    SERVICE,
    '--object-path',
    path,
    '--method',
    `${face}.${method}`,
    ...words.map((word) => `'${word}'`),
  ],
};

/** Bits of Security's SecKeychainStatus: 1 is unlocked, 2 readable and 4 writable. */
const MAC_STATUS = `ObjC.import('Security'); const status = Ref(); $.SecKeychainGetStatus(null, status); status[0]`;
const MAC_LOCKED = /^[26]$/m;

type Answer = { is: 'said'; text: string } | { is: 'no_program' | 'refused' | 'silent' };

async function answerOf(
  program: string,
  args: string[],
  env: NodeJS.ProcessEnv,
  signal: AbortSignal,
): Promise<Answer> {
  try {
    const options = { env, signal, timeout: ANSWER_MS, killSignal: 'SIGKILL' } as const;
    return { is: 'said', text: (await promisify(execFile)(program, args, options)).stdout };
  } catch (error) {
    const code = error instanceof Error && 'code' in error ? error.code : undefined;
    if (code === 'ENOENT') return { is: 'no_program' };
    return { is: typeof code === 'number' ? 'refused' : 'silent' };
  }
}

/** Only a bus that is already running: never `autolaunch:`, nor the `disabled:` that Chromium sets when it finds none. */
export function sessionBus({
  DBUS_SESSION_BUS_ADDRESS,
  XDG_RUNTIME_DIR,
}: NodeJS.ProcessEnv): string | undefined {
  const named = DBUS_SESSION_BUS_ADDRESS?.split(';').filter((address) => /^(unix|tcp):/.test(address));
  if (named?.length) return named.join(';');
  const path = XDG_RUNTIME_DIR && join(XDG_RUNTIME_DIR, 'bus');
  if (!path || !existsSync(path)) return undefined;
  const escape = (character: string): string =>
    Buffer.from(character).toString('hex').replaceAll(/../g, '%$&');
  return `unix:path=${path.replaceAll(/[^\w/.-]/gu, escape)}`;
}

async function secretServiceState(env: NodeJS.ProcessEnv, signal: AbortSignal): Promise<State> {
  const none = (detail: string): State => ({ is: 'none', detail });
  const address = env.DBUS_SESSION_BUS_ADDRESS;
  if (!address)
    return none(
      'There is no keychain, since there is no session bus. To use one, start Routines in a desktop session.',
    );
  const send = async (call: Call): Promise<Answer> => {
    for (const [program, argsOf] of Object.entries(BUS_CLIENTS)) {
      const answer = await answerOf(program, argsOf(call, address), env, signal);
      if (answer.is !== 'no_program') return answer;
    }
    return { is: 'no_program' };
  };

  const alias = await send({
    path: '/org/freedesktop/secrets',
    face: 'org.freedesktop.Secret.Service',
    method: 'ReadAlias',
    words: ['default'],
  });
  if (alias.is === 'silent') return { is: 'locked', detail: SILENT };
  if (alias.is === 'no_program')
    return none(
      'The keychain cannot be reached without dbus-send, busctl or gdbus. Put one of them on the PATH.',
    );
  if (alias.is !== 'said')
    return none('No keychain is running. To use one, start GNOME Keyring, KWallet or KeePassXC.');

  const path = /["'](\/[\w/]+)["']/.exec(alias.text)?.[1];
  const words = ['org.freedesktop.Secret.Collection', 'Locked'];
  // The collection `session` is forgotten at logout.
  const locked =
    path && !path.endsWith('/collection/session')
      ? await send({ path, face: 'org.freedesktop.DBus.Properties', method: 'Get', words })
      : undefined;
  if (locked?.is === 'silent') return { is: 'locked', detail: SILENT };
  if (locked?.is !== 'said')
    return none(
      'The keychain has no default keyring that lasts. To use it, make one, as in Passwords and Keys.',
    );
  return /\bfalse\b/.test(locked.text)
    ? { is: 'ready', detail: 'The desktop’s keyring (Secret Service)' }
    : { is: 'locked', detail: LOCKED };
}

export async function lockState(env: NodeJS.ProcessEnv, signal: AbortSignal): Promise<State> {
  if (process.platform === 'win32') return { is: 'ready', detail: 'Windows Credential Manager' };
  if (process.platform !== 'darwin') return secretServiceState(env, signal);
  const status = await answerOf('/usr/bin/osascript', ['-l', 'JavaScript', '-e', MAC_STATUS], env, signal);
  return status.is === 'said' && MAC_LOCKED.test(status.text)
    ? { is: 'locked', detail: LOCKED }
    : { is: 'ready', detail: 'The macOS keychain' };
}
