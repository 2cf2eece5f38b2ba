/** The real ntfy and aiosmtpd, each on loopback with nothing of the user's. */
import { type ChildProcess, execFileSync, spawn, spawnSync } from 'node:child_process';
import { once } from 'node:events';
import { mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { createServer } from 'node:net';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { createInterface } from 'node:readline';
import { type TestContext, vi } from 'vitest';
import which from 'which';
import { type Certificate, listening } from './loopback.ts';

type Skip = TestContext['skip'];
const PATIENCE = { timeout: 45_000, interval: 20 };

async function end(child: ChildProcess): Promise<void> {
  if (child.kill('SIGKILL')) await once(child, 'close');
}

export async function startNtfy(skip: Skip, { takesFiles = false, isPrivate = false } = {}) {
  const program = which.sync('ntfy', { nothrow: true })!;
  skip(!program, 'ntfy is not on the PATH');
  const folder = mkdtempSync(join(tmpdir(), 'routines-ntfy-'));
  const probe = createServer();
  const host = `127.0.0.1:${await listening(probe)}`;
  await probe[Symbol.asyncDispose]();
  const origin = `http://${host}`;
  const password = 'made/for this test';
  const env = { HOME: folder, NTFY_CONFIG_FILE: join(folder, 'server.yml'), NTFY_PASSWORD: password };
  const settings = {
    'listen-http': host,
    'base-url': origin,
    'visitor-request-limit-exempt-hosts': '127.0.0.1',
    ...(takesFiles && { 'attachment-cache-dir': join(folder, 'files') }),
    ...(isPrivate && { 'auth-file': join(folder, 'users.db'), 'auth-default-access': 'read-only' }),
  };
  writeFileSync(env.NTFY_CONFIG_FILE, JSON.stringify(settings));
  const child = spawn(program, ['serve'], { env, stdio: 'ignore' });
  await vi.waitFor(() => fetch(`${origin}/v1/health`), PATIENCE);
  const run = (...args: string[]) => {
    const { stdout, stderr } = spawnSync(program, args, { env, encoding: 'utf8' });
    return stdout + stderr;
  };
  if (isPrivate) run('user', 'add', '--role=admin', 'owner');
  return {
    origin,
    password,
    token: isPrivate ? /tk_\w+/.exec(run('token', 'add', 'owner'))![0] : undefined,
    async messages(topic: string): Promise<any[]> {
      const lines = await (await fetch(`${origin}/${topic}/json?poll=1`)).text();
      return lines.split('\n').flatMap((line) => (line ? [JSON.parse(line)] : []));
    },
    async [Symbol.asyncDispose]() {
      await end(child);
      rmSync(folder, { recursive: true, force: true });
    },
  };
}

export interface ReadMail {
  recipients: string[];
  encrypted: boolean;
  headers: Record<string, string>;
  text: string;
  html: string;
  files: { name: string; content: string }[];
}

let python: string | undefined;

function hasAiosmtpd(program: string): boolean {
  try {
    execFileSync(program, ['-c', 'import aiosmtpd'], { env: {}, stdio: 'ignore' });
    return true;
  } catch {
    return false;
  }
}

/** It refuses `nobody@` for good, and `later@` for now. */
export async function startMailServer(
  skip: Skip,
  options: { password?: string; certificate?: Certificate; tlsFromStart?: boolean } = {},
) {
  python ??= which.sync('python3', { all: true, nothrow: true })?.find(hasAiosmtpd);
  skip(!python, 'No python3 on the PATH has aiosmtpd');
  const script = join(import.meta.dirname, 'mail-server.py');
  const child = spawn(python!, [script, JSON.stringify(options)], {
    env: {},
    stdio: ['ignore', 'pipe', 'ignore'],
  });
  const told: any[] = [];
  createInterface(child.stdout).on('line', (line) => told.push(JSON.parse(line)));
  const all = (field: string) => told.flatMap((line) => line[field] ?? []);
  const atLeast = (count: number, field: string) =>
    vi.waitUntil(() => all(field).length >= count && all(field), PATIENCE);
  const [port] = await atLeast(1, 'port');
  return {
    port: port as number,
    /** Waits until there are that many. */
    mails: (count = 1): Promise<ReadMail[]> => atLeast(count, 'mail'),
    /** Stops the server, and gives each password that it was sent. */
    passwords: (): Promise<string[]> => end(child).then(() => all('password')),
    [Symbol.asyncDispose]: () => end(child),
  };
}
