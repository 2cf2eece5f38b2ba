import { type ChildProcess, execFile, spawn } from 'node:child_process';
import { once } from 'node:events';
import { chownSync, mkdirSync, mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { promisify } from 'node:util';
import which from 'which';

const PROGRAMS = {
  'gnome-keyring-daemon': 'gnome-keyring',
  'secret-tool': 'libsecret-tools',
  'dbus-daemon': 'dbus',
  'dbus-send': 'dbus',
};
const missing = Object.entries(PROGRAMS).filter(([program]) => !which.sync(program, { nothrow: true }));

/** Why no test with a keychain can run here. */
export const NO_KEYRING =
  process.platform !== 'linux'
    ? 'Only Linux can have a keychain apart from your own.'
    : missing.length > 0
      ? `It needs: sudo apt install ${[...new Set(missing.map(([, name]) => name))].join(' ')}`
      : '';

const SECRETS = 'org.freedesktop.secrets';
const ROOT = '/org/freedesktop/secrets';

/** A real gnome-keyring, in a temporary home and on a bus of its own, which starts no other service. */
export class PrivateKeyring {
  readonly folder = mkdtempSync(join(tmpdir(), 'routines-keyring-'));
  /** What Routines needs to use it. */
  readonly env = { DBUS_SESSION_BUS_ADDRESS: `unix:path=${this.folder}/bus`, ROUTINES_KEYCHAIN: '' };
  readonly #options;
  #bus?: ChildProcess;
  daemon?: ChildProcess;

  constructor(user?: { uid: number; gid: number }) {
    const env = { ...this.env, PATH: process.env.PATH, HOME: this.folder, XDG_RUNTIME_DIR: this.folder };
    this.#options = { ...user, cwd: this.folder, env: { ...env, LANG: 'C.UTF-8' } };
    if (user) chownSync(this.folder, user.uid, user.gid);
  }

  static async start(user?: { uid: number; gid: number }): Promise<PrivateKeyring> {
    const keyring = new PrivateKeyring(user);
    await keyring.startBus();
    await keyring.unlock();
    return keyring;
  }

  async startBus(): Promise<void> {
    const [config, services] = [join(this.folder, 'bus.conf'), join(this.folder, 'services')];
    mkdirSync(services);
    writeFileSync(
      config,
      `<busconfig><type>session</type><listen>${this.env.DBUS_SESSION_BUS_ADDRESS}</listen><servicedir>${services}</servicedir>
       <policy context="default"><allow send_destination="*"/><allow receive_sender="*"/><allow own="*"/></policy></busconfig>`,
    );
    this.#bus = spawn('dbus-daemon', [`--config-file=${config}`, '--print-address'], this.#options);
    await once(this.#bus.stdout!, 'data');
  }

  /** As at a login. With no password, a first start makes no keyring. */
  async unlock(password = 'made for this test'): Promise<void> {
    await this.stopDaemon();
    const args = ['--foreground', '--components=secrets', ...(password ? ['--unlock'] : [])];
    this.daemon = spawn('gnome-keyring-daemon', args, {
      ...this.#options,
      stdio: ['pipe', 'ignore', 'ignore'],
    });
    this.daemon.stdin!.end(password);
    while (!(await this.#isUp())) {
      if (this.daemon.exitCode !== null) throw new Error('gnome-keyring-daemon did not start.');
      await sleep(25);
    }
  }

  async lock(): Promise<void> {
    await this.call('Lock', `array:objpath:${ROOT}/collection/login`);
  }

  /** Only once a call needs a prompt is `prompted` written. The prompt is never answered. */
  async hangPrompts(prompted: string): Promise<void> {
    const name = 'org.gnome.keyring.SystemPrompter';
    const script = `touch ${prompted}; exec tail --pid=${this.#bus!.pid} -f /dev/null`;
    writeFileSync(
      join(this.folder, 'services', `${name}.service`),
      `[D-BUS Service]\nName=${name}\nExec=/bin/sh -c '${script}'\n`,
    );
    await this.#send('org.freedesktop.DBus', '/', 'org.freedesktop.DBus.ReloadConfig');
  }

  call(method: string, ...args: string[]): Promise<string> {
    return this.#send(SECRETS, ROOT, `org.freedesktop.Secret.Service.${method}`, ...args);
  }

  /** Routines' values, as another program reads them. Each must be one line. */
  async values(): Promise<string[]> {
    const found = await this.#run('secret-tool', 'search', '--all', 'service', 'Routines');
    return Array.from(found.matchAll(/^secret = (.*)$/gm), ([, value]) => value!);
  }

  async stopDaemon(): Promise<void> {
    await this.#stop(this.daemon);
    while (await this.#isUp()) await sleep(25);
  }

  async [Symbol.asyncDispose](): Promise<void> {
    for (const child of [this.daemon, this.#bus]) await this.#stop(child);
    rmSync(this.folder, { recursive: true, force: true });
  }

  async #stop(child: ChildProcess | undefined): Promise<void> {
    if (child?.kill('SIGKILL')) await once(child, 'exit');
  }

  async #isUp(): Promise<boolean> {
    const method = 'org.freedesktop.DBus.NameHasOwner';
    return (await this.#send('org.freedesktop.DBus', '/', method, `string:${SECRETS}`)).includes('true');
  }

  #send(to: string, ...args: string[]): Promise<string> {
    return this.#run('dbus-send', '--session', '--print-reply', `--dest=${to}`, ...args);
  }

  async #run(program: string, ...args: string[]): Promise<string> {
    return (await promisify(execFile)(program, args, this.#options)).stdout;
  }
}
