import { mkdirSync, mkdtempSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { afterEach, beforeEach, describe, expect, onTestFinished, test, vi } from 'vitest';
import which from 'which';
import { isAlive, pidsIn } from '../../../tests/support/live-processes.ts';
import type { Turn } from '../../runtimes/runtime.ts';
import { createShellRuntime } from '../../runtimes/shell/shell-runtime.ts';
import { loginEnvironment } from './login-environment.ts';

const log = { debug: vi.fn(), info: vi.fn(), error: vi.fn() };
const TEST_PATH = process.env.PATH;
let home: string;

const profile = (text: string) => writeFileSync(join(home, '.bash_profile'), text);

beforeEach(() => {
  home = mkdtempSync(join(tmpdir(), 'routines-login-'));
  vi.stubEnv('HOME', home);
  vi.stubEnv('SHELL', '/bin/bash');
  vi.stubEnv('PATH', '/usr/bin:/bin');
  log.error.mockClear();
});

afterEach(() => {
  vi.unstubAllEnvs();
  rmSync(home, { recursive: true });
});

describe.skipIf(process.platform === 'win32')('the login environment', () => {
  test("lets a desktop launch run a tool that is only on the login shell's PATH", async () => {
    mkdirSync(join(home, 'my tools'));
    writeFileSync(join(home, 'my tools', 'greet'), '#!/bin/sh\necho hello', { mode: 0o755 });
    profile('echo Welcome; export PATH="$HOME/my tools:$PATH"');
    const write = vi.fn();
    const result = await createShellRuntime({ environment: loginEnvironment(log) }).run({
      config: { kind: 'shell' },
      message: { id: home, text: 'greet' },
      signal: new AbortController().signal,
      write,
      track() {},
    } as unknown as Turn<'shell'>);
    expect([result.status, write.mock.calls]).toEqual(['done', [['hello\n']]]);
  });

  test('keeps values that span lines, and the PATH that this program was given', async () => {
    vi.stubEnv('PATH', '/from/terminal:/bin');
    profile("export PATH=/bin KEY='a=b\nc=d'");
    expect(await loginEnvironment(log)()).toMatchObject({ KEY: 'a=b\nc=d', PATH: '/bin:/from/terminal' });
  });

  test("keeps the user's own settings for npm and Electron", async () => {
    profile('export npm_config_prefix=/mine ELECTRON_MIRROR=mirror');
    expect(await loginEnvironment(log)()).toMatchObject({
      npm_config_prefix: '/mine',
      ELECTRON_MIRROR: 'mirror',
    });
  });

  test('is read once while the profile stays, and not before it is needed', async () => {
    const environment = loginEnvironment(log);
    profile('echo login >> "$HOME/logins"');
    await Promise.all([environment(), environment()]);
    await environment();
    expect(readFileSync(join(home, 'logins'), 'utf8')).toBe('login\n');
  });

  test.for(['sh', 'fish', 'zsh'])('survives a profile that ends in `exec %s`', async (name, { skip }) => {
    const shell = which.sync(name, { nothrow: true, path: TEST_PATH });
    skip(!shell, `${name} is not on the PATH`);
    profile(`export KEY=kept\nexec ${shell}`);
    expect(await loginEnvironment(log)()).toMatchObject({ KEY: 'kept' });
  });

  test('survives a profile that hands an interactive shell to a program that needs a terminal', async () => {
    profile('export KEY=kept\ncase $- in *i*) exec false;; esac');
    expect(await loginEnvironment(log)()).toMatchObject({ KEY: 'kept' });
  });

  test.each([
    ['.bash_profile', ''],
    ['keys/api', '[ -f ~/keys/api ] && . ~/keys/api'],
    ['keys/api', 'export KEYS=$HOME/keys; source "${KEYS}/api" || true'],
    ['keys/new.sh', 'for file in ~/keys/*.sh; do . "$file"; done'],
    ['keys/api', 'eval "$(cat "$HOME/keys/api")"'],
  ])('follows a key in %s, with the profile `%s`', async (file, text) => {
    mkdirSync(join(home, 'keys'));
    profile(text);
    const environment = loginEnvironment(log);
    await environment();
    for (const KEY of ['old', 'newer']) {
      writeFileSync(join(home, file), `export KEY=${KEY}`);
      expect(await environment()).toMatchObject({ KEY });
    }
  });

  test('follows a key that a program gives, after a failure and with age, unless the program gives none', async () => {
    const give = (key: string) => writeFileSync(join(home, 'vault'), key);
    profile('export API_KEY="$(head -1 ~/vault)"');
    give('old');
    const environment = loginEnvironment(log);
    await environment();
    give('newer');
    expect((await environment()).API_KEY).toBe('old');
    expect((await environment(performance.now())).API_KEY).toBe('newer');
    give('');
    expect((await environment(performance.now())).API_KEY).toBe('newer');
    give('newest');
    vi.setSystemTime(Date.now() + 15 * 60_000);
    onTestFinished(() => void vi.useRealTimers());
    expect((await environment()).API_KEY).toBe('newest');
  });

  test('is not read after a failure when it fetches no key', async () => {
    profile('echo login >> "$HOME/logins"; export TODAY=$(date)');
    const environment = loginEnvironment(log);
    await environment();
    await environment(performance.now());
    expect(readFileSync(join(home, 'logins'), 'utf8')).toBe('login\n');
  });

  test('keeps one ssh-agent, though the profile starts one at each login', async () => {
    profile(`export API_KEY=$(date) SSH_AUTH_SOCK=~/socket.$$; : > $SSH_AUTH_SOCK
      sleep 60 > /dev/null & export SSH_AGENT_PID=$!; echo "pid $!" >> ~/pids`);
    const environment = loginEnvironment(log);
    const { SSH_AGENT_PID } = await environment();
    onTestFinished(() => void process.kill(Number(SSH_AGENT_PID)));
    expect(await environment(performance.now())).toMatchObject({ SSH_AGENT_PID });
    await expect
      .poll(() => pidsIn(readFileSync(join(home, 'pids'), 'utf8')).map(isAlive))
      .toEqual([true, false]);
  });

  test('stays as it was when the profile is broken later', async () => {
    profile('export KEY=kept');
    const environment = loginEnvironment(log);
    await environment();
    profile('exit 1');
    expect(await environment()).toMatchObject({ KEY: 'kept' });
    expect(log.error).toHaveBeenCalledOnce();
  });

  test.each(['true', 'exit 1'])('holds nothing of Electron or npm, with the profile `%s`', async (text) => {
    profile(text);
    vi.stubEnv('ELECTRON_RUN_AS_NODE', '1');
    vi.stubEnv('npm_config_prefix', '/somewhere');
    const names = Object.keys(await loginEnvironment(log)());
    expect(names).toContain('HOME');
    expect(names.filter((name) => /^(ELECTRON|npm)_/.test(name))).toEqual([]);
  });

  test("is this program's own when the profile hangs, and no shell is left", async () => {
    const shell = join(home, 'hung-shell');
    writeFileSync(shell, `#!/bin/sh\nsleep 600 &\nprintf 'pid %s\\n' $$ $! > "$HOME/pids"\nwait`, {
      mode: 0o755,
    });
    vi.stubEnv('SHELL', shell);
    expect(await loginEnvironment(log, 3000)()).toMatchObject({ PATH: '/usr/bin:/bin' });
    expect(log.error).toHaveBeenCalledOnce();
    expect(pidsIn(readFileSync(join(home, 'pids'), 'utf8')).map(isAlive)).toEqual([false, false]);
  });
});
