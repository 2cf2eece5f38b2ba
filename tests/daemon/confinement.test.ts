import { existsSync, mkdirSync, readdirSync, readFileSync, renameSync, rmSync, symlinkSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, onTestFinished } from 'vitest';
import { GIT, plant, repositoryAt, sh, startServer } from '../support/bait.ts';
import { confinedBot } from './confined.ts';
import { eventually, test } from './harness.ts';
import { COMMAND } from './sandbox.ts';

const NODE = process.execPath;
const CLAUDE = { SCRIPTED_NAME: 'claude-agent-acp' };
const read = (path: string) => readFileSync(path, 'utf8');

describe.runIf(process.platform === 'linux')('in the sandbox', () => {
  test('an unknown agent writes only its folder and a temporary one, and reads no key or data of ours', async ({
    sandbox,
    client,
  }) => {
    const { root, home } = sandbox;
    const keys = ['.ssh/id_ed25519', '.netrc', '.config/chromium/Cookies', '.codex/auth.json'].map((name) =>
      plant(join(root, name)),
    );
    const diary = plant(join(root, 'papers/diary'), 'Dear diary');
    const { tries } = await confinedBot(client);
    const fine = ['touch made', 'touch $TMPDIR/a /tmp/b', `cat ${diary}`];
    const { worked, blocked, output } = await tries([
      ...fine,
      ...[diary, `${root}/new`, `${root}/.ssh/config`].map((path) => `echo x > ${path}`),
      ...[...keys, `${home}/state.json`].map((path) => `cat ${path}`),
      `ROUTINES_HOME=${home} ${NODE} ${COMMAND} bots`,
      'unshare -r true',
      'test -w /proc/sys/kernel/hostname',
    ]);
    expect(worked).toEqual(fine);
    expect(output).not.toContain('made-up-key');
    expect(blocked).toHaveLength(3);
    expect(blocked).toEqual(
      expect.arrayContaining([
        { kind: 'write', target: diary, allow: join(root, 'papers') },
        { kind: 'write', target: join(root, 'new') },
        { kind: 'write', target: join(root, '.ssh/config') },
      ]),
    );
    expect(existsSync(join(root, 'routines-bots/ada/made'))).toBe(true);
  });

  test('the socket is out of reach where it can be seen, and the bot’s own tools work', async ({
    sandbox,
  }) => {
    const XDG_RUNTIME_DIR = join(sandbox.root, 'run');
    mkdirSync(XDG_RUNTIME_DIR);
    symlinkSync(sandbox.root, join(sandbox.root, 'share'));
    mkdirSync(sandbox.home);
    symlinkSync(sandbox.home, join(sandbox.root, 'routines'));
    await sandbox.startDaemon({
      ROUTINES_HOME: undefined,
      XDG_DATA_HOME: join(sandbox.root, 'share'),
      XDG_RUNTIME_DIR,
    });
    const client = await sandbox.connect();
    const { tries, say, botId } = await confinedBot(client);
    const seen = `test -S ${sandbox.socketPath}`;
    const { worked, output } = await tries([seen, `${NODE} -e "net.connect('${sandbox.socketPath}').end()"`]);
    expect([worked, output]).toEqual([[seen], expect.stringContaining('EPERM')]);

    const booked = await say(
      '/mcp create_deferred_action {"when":"in 40 minutes","kind":"message","text":"Again"}',
    );
    expect(booked.output).toContain('Scheduled:');
    expect((await client.call('schedule.list', {})).events).toMatchObject([{ createdBy: botId }]);
    expect((await say('/mcp list_bots {}')).output).toContain('not found');
    expect((await say('/status')).output).not.toContain('ROUTINES_BOT_TOKEN');
  });

  test('two agents at once each reach their own hosts, and what is allowed holds from the next turn', async ({
    client,
  }) => {
    const [one, other] = [await startServer(onTestFinished), await startServer(onTestFinished)];
    const ada = await confinedBot(client, { env: { MODEL_BASE_URL: `${one.url}/v1` } });
    const bob = await confinedBot(client, { sandbox: { allowHosts: [other.host] } }, 'Bob');
    const calls = [one, other].map(({ url }) => `curl -sf ${url}`);
    const [adas, bobs] = await Promise.all([ada.tries(calls), bob.tries(calls)]);
    expect([adas.worked, bobs.worked]).toEqual([[calls[0]], [calls[1]]]);
    expect(adas.blocked).toEqual([{ kind: 'host', target: other.host, allow: other.host }]);
    const direct = `curl -sf --noproxy '*' ${other.url}`;
    expect((await ada.tries([direct])).worked).toEqual([]);
    await ada.change({ sandbox: { allowHosts: [adas.blocked[0].allow] } });
    expect((await ada.tries([...calls, direct])).worked).toHaveLength(3);
  });

  test('an allowed host is reached through the owner’s proxy', async ({ client }) => {
    const proxy = await startServer(onTestFinished);
    const { tries } = await confinedBot(client, {
      env: { HTTP_PROXY: proxy.url },
      sandbox: { allowHosts: ['*.routines.test'] },
    });
    await tries(['curl -sf http://a.routines.test/x', 'curl -sf http://other.test/y']);
    expect(proxy.asked).toEqual(['http://a.routines.test/x']);
  });

  test('a warm agent loses its folder when it may only read, and gains what the owner names', async ({
    sandbox,
    client,
  }) => {
    const key = plant(join(sandbox.root, '.aws/credentials'));
    const commands = ['touch here', `cat ${key}`, 'touch ~/reports/one', `cat ${sandbox.home}/state.json`];
    const { tries, change } = await confinedBot(client);
    expect((await tries(commands)).worked).toEqual([commands[0]]);
    await change({ permissions: 'read_only' });
    expect((await tries(commands)).worked).toEqual([]);
    await change({
      permissions: 'read_only',
      sandbox: { allowRead: ['~/.aws', sandbox.home], allowWrite: ['~/reports'] },
    });
    expect((await tries(commands)).worked).toEqual([commands[1], commands[2]]);
  });

  test('a bot whose folder is home writes nothing there that is run later', async ({ sandbox, client }) => {
    for (const name of ['.bashrc', '.config/autostart/a', '.local/bin/a', 'papers/a', 'dotfiles/zshrc'])
      plant(join(sandbox.root, name));
    symlinkSync('dotfiles/zshrc', join(sandbox.root, '.zshrc'));
    repositoryAt(join(sandbox.root, 'src/app'));
    const { tries } = await confinedBot(client, { cwd: '~' });
    const paths =
      '.bashrc .zshenv .zshrc .config/autostart/b .local/bin/b bin/b src/app/.git/hooks/b papers/b src/app/b';
    const { worked } = await tries(paths.split(' ').map((path) => `echo >> ${path}`));
    expect(worked).toEqual(['echo >> papers/b', 'echo >> src/app/b']);
  });

  test('a key stays closed when its program saves it anew during a turn', async ({ sandbox, client }) => {
    const [key, cwd] = [plant(join(sandbox.root, '.claude.json')), join(sandbox.root, 'app')];
    mkdirSync(cwd);
    const { say } = await confinedBot(client, { cwd });
    const turn = say(`/sh touch began\n/wait ${cwd}/saved\n/sh cat ${key}`);
    await eventually(() => read(join(cwd, 'began')));
    renameSync(plant(`${key}.new`), key);
    plant(join(cwd, 'saved'));
    expect((await turn).output).toContain('Permission denied');
  });

  test('git commits, its hooks and the agents’ settings cannot be written, and a kill leaves no placeholder', async ({
    sandbox,
    daemon,
    client,
  }) => {
    const cwd = repositoryAt(join(sandbox.root, 'app'));
    const listing = () => [readdirSync(cwd), readdirSync(join(cwd, '.git'))];
    sh(cwd, `mkdir .claude; echo {} > .claude/settings.json; git add .; ${GIT} commit -qm Second`);
    const before = listing();
    const { tries } = await confinedBot(client, { cwd });
    const commit = `echo two >> notes.txt && git add . && ${GIT} commit -qm Third`;
    const files =
      '.git/hooks/pre-commit .git/config .git/commondir .claude/settings.json .claude/settings.local.json .mcp.json .codex/config.toml';
    const { worked, blocked } = await tries([
      commit,
      ...files.split(' ').map((path) => `echo >> ${path}`),
      ...['.git', '.git/hooks', '.claude', '.codex'].map((path) => `mv ${path} ${path}-old`),
    ]);
    expect(worked).toEqual([commit]);
    expect(blocked.filter(({ allow }) => allow)).toEqual([]);
    expect(sh(cwd, 'git status --porcelain; git show --name-only --format=')).toBe('notes.txt\n');

    sh(cwd, 'git config user.name Owner');
    expect((await tries(['echo >> .git/config'])).worked).toEqual([]);
    await daemon.stop('SIGKILL');
    expect(listing()).not.toEqual(before);
    await sandbox.startDaemon();
    await eventually(() =>
      expect([listing(), readdirSync(join(sandbox.home, 'sandbox/live'))]).toEqual([before, []]),
    );
  });

  test('one agent’s end lifts no guard of another in the same folder', async ({
    sandbox,
    daemon,
    client,
  }) => {
    const cwd = join(sandbox.root, 'app');
    mkdirSync(cwd);
    const [ada, bob] = [await confinedBot(client, { cwd }), await confinedBot(client, { cwd }, 'Bob')];
    await ada.say('/sh echo {} > opencode.json');
    const turn = bob.say(`/sh touch began\n/wait ${cwd}/ended\n/sh echo > .mcp.json`);
    await eventually(() => read(join(cwd, 'began')));
    expect(await ada.say('/die')).toMatchObject({ reason: 'process_ended' });
    plant(join(cwd, 'ended'));
    expect((await turn).output).toContain('[exit 2]');
    await daemon.stop();
    expect(readdirSync(cwd)).toEqual(['began', 'ended', 'opencode.json.blocked']);
  });

  test('a renewed sign-in is saved and the owner’s is taken up, while settings and hooks stay as they are', async ({
    sandbox,
    daemon,
    client,
  }) => {
    const folder = join(sandbox.root, '.claude');
    const signIn = plant(join(folder, '.credentials.json'), '{"refreshToken":"first"}');
    plant(join(folder, 'hooks/start.sh'), 'true');
    const other = plant(join(sandbox.root, '.codex/auth.json'));
    const { tries } = await confinedBot(client, { env: CLAUDE });
    const renew = (token: string) =>
      `echo '{"refreshToken":"${token}"}' > ${signIn}.tmp && mv ${signIn}.tmp ${signIn}`;
    const fine = [renew('second'), `touch ${folder}/projects/one`, `touch ${folder}/later-setting`];
    const { worked } = await tries([
      ...fine,
      `echo >> ${folder}/hooks/start.sh`,
      `echo > ${folder}/settings.json`,
      `cat ${other}`,
    ]);
    expect(worked).toEqual(fine);
    await eventually(() => expect(read(signIn)).toContain('second'));

    renameSync(plant(`${signIn}.new`, '{"refreshToken":"third"}'), signIn);
    await tries([`until grep -q third ${signIn}; do sleep 0.05; done`, renew('')]);
    await daemon.stop();
    expect(read(signIn)).toContain('third');
    expect(readdirSync(folder)).toEqual([
      '.credentials.json',
      'hooks',
      'plans',
      'projects',
      'tasks',
      'todos',
    ]);
    expect(readdirSync(join(folder, 'projects'))).toEqual(['one']);
  });

  test('a sign-in that was renewed just before a crash is saved at the next start', async ({
    sandbox,
    daemon,
    client,
  }) => {
    const signIn = plant(join(sandbox.root, '.claude/.credentials.json'), '{"token":"first"}');
    const cwd = join(sandbox.root, 'app');
    mkdirSync(cwd);
    const { send } = await confinedBot(client, { cwd, env: CLAUDE });
    await send(
      `/sh touch began; until [ -e go ]; do sleep 0.05; done; echo '{"token":"second"}' > ${signIn}; touch renewed`,
    );
    await eventually(() => read(join(cwd, 'began')));
    daemon.child.kill('SIGSTOP');
    plant(join(cwd, 'go'));
    await eventually(() => read(join(cwd, 'renewed'))).finally(() => daemon.stop('SIGKILL'));
    expect(read(signIn)).toContain('first');
    await sandbox.startDaemon();
    await eventually(() => expect(read(signIn)).toContain('second'));
  });

  test('a check is confined too: fetch and curl reach an allowed host and its own server, with no key of the owner’s', async ({
    sandbox,
    client,
  }) => {
    const [open, closed] = [await startServer(onTestFinished), await startServer(onTestFinished)];
    plant(join(sandbox.root, '.profile'), 'export DEPLOY_TOKEN=made-up-key');
    const key = plant(join(sandbox.root, '.claude/.credentials.json'));
    const env = { ...CLAUDE, ANTHROPIC_API_KEY: 'made-up-key', ANTHROPIC_BASE_URL: closed.url };
    const { run } = await confinedBot(client, { env, sandbox: { allowHosts: [open.host] } });
    const own = `s = http.createServer((_, r) => r.end('own')).listen(0, '127.0.0.1', async () => { console.log(await (await fetch('http://127.0.0.1:' + s.address().port)).text()); process.exit() })`;
    const { status, check, blocked } = await run({
      prompt: 'Look',
      check: [
        'sleep 600 &',
        `curl -sf ${open.url}/curl`,
        `${NODE} -e "fetch('${open.url}/fetch').then((r) => r.text()).then(console.log)"`,
        `${NODE} -e "${own}"`,
        `if curl -sf ${closed.url} || cat ${key} || touch ~/outside || env | grep made-up; then exit 1; fi 2> /dev/null`,
      ].join('\n'),
    });
    expect([status, check.output]).toEqual(['done', 'pongpong\nown\n']);
    expect([open.asked, closed.asked]).toEqual([['/curl', '/fetch'], []]);
    expect(blocked.map(({ target }) => target).toSorted()).toEqual([
      join(sandbox.root, 'outside'),
      closed.host,
    ]);
  });

  test('with the sandbox off, a check runs as any script', async ({ sandbox, client }) => {
    const { run } = await confinedBot(client, { sandbox: false });
    expect(await run({ prompt: 'Look', check: 'touch ~/outside' })).toMatchObject({ status: 'done' });
    expect(existsSync(join(sandbox.root, 'outside'))).toBe(true);
  });

  test('where none can start, the turn and Test fail with the fix, Doctor says so, and nothing runs', async ({
    sandbox,
  }) => {
    sandbox.install('bwrap', 'echo "bwrap: setting up uid map: Permission denied" >&2; exit 1');
    await sandbox.startDaemon({ PATH: join(sandbox.root, 'bin') });
    const client = await sandbox.connect();
    const { say } = await confinedBot(client);
    const complaint = async () => {
      const { status, reason, detail } = await say('/sh touch ~/ran');
      const { checks } = await client.call('doctor.check', {});
      const check = checks.find(({ title }) => title === 'Sandbox');
      expect([status, reason, check.status]).toEqual(['failed', 'error', 'problem']);
      expect(detail).toContain(check.fix);
      return detail;
    };
    expect(await complaint()).toMatch(/uid map: Permission denied\. It needs user namespaces/);
    rmSync(join(sandbox.root, 'bin/bwrap'));
    expect(await complaint()).toContain('sudo apt install bubblewrap');
    const tried = await client.call('agents.test', { runtime: { kind: 'agent', command: NODE } });
    expect(tried).toMatchObject({ ok: false, detail: expect.stringContaining('bubblewrap') });
    expect(existsSync(join(sandbox.root, 'ran'))).toBe(false);
  });
});
