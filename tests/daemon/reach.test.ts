import { existsSync, mkdirSync, readdirSync, readFileSync, realpathSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect } from 'vitest';
import { scriptedAgent } from '../support/scripted-agent.ts';
import { test } from './harness.ts';

const { command, args } = scriptedAgent();
const SCRIPTED = ['--command', command, '--arg', args[0]];
const said = async (sandbox, bot: string, text: string) =>
  (await sandbox.routines('bots', 'send', bot, '-w', text)).stdout;

test('an agent gets the basics, its own sign-in and the bot’s variables, and a script gets everything', async ({
  sandbox,
}) => {
  const secrets = [
    'DEPLOY_TOKEN',
    'SSH_AUTH_SOCK',
    'AWS_SECRET_ACCESS_KEY',
    'ANTHROPIC_ADMIN_KEY',
    'ANTHROPIC_API_KEY',
    'OPENAI_API_KEY',
  ];
  writeFileSync(join(sandbox.root, '.profile'), secrets.map((name) => `export ${name}=made-up\n`).join(''));
  await sandbox.startDaemon({
    FROM_TERMINAL: 'made-up',
    LANG: 'C.UTF-8',
    SSL_CERT_DIR: '/certs',
  });
  const cases = [
    [[], []],
    [['SCRIPTED_NAME=claude-agent-acp'], ['ANTHROPIC_API_KEY']],
    [
      ['SCRIPTED_NAME=claude-agent-acp', 'CLAUDE_CODE_USE_BEDROCK=1'],
      ['ANTHROPIC_API_KEY', 'AWS_SECRET_ACCESS_KEY'],
    ],
    [
      ['SCRIPTED_NAME=codex-acp', 'OWN=made-up'],
      ['OPENAI_API_KEY', 'OWN'],
    ],
  ];
  for (const [index, [variables, expected]] of cases.entries()) {
    await sandbox.json(
      'bots',
      'add',
      `Ada${index}`,
      ...SCRIPTED,
      ...variables.flatMap((each) => ['--env', each]),
    );
    const { env } = JSON.parse(await said(sandbox, `Ada${index}`, '/status'));
    expect(
      Object.keys(env)
        .filter((name) => ['made-up', '[secret]'].includes(env[name]))
        .sort(),
    ).toEqual(expected);
    expect(env).toMatchObject({
      HOME: sandbox.root,
      LANG: 'C.UTF-8',
      SSL_CERT_DIR: '/certs',
    });
  }
  expect(await said(sandbox, 'Shell', 'echo $DEPLOY_TOKEN $FROM_TERMINAL')).toBe('[secret] [secret]\n');
});

test('a new agent bot works in an empty folder of its own, where only read covers no key and none of our data', async ({
  sandbox,
  daemon: _started,
}) => {
  const added = await sandbox.routines('bots', 'add', 'Ada', ...SCRIPTED, '--permissions', 'read_only');
  const folder = join(sandbox.root, 'routines-bots', 'ada');
  expect([added.stdout, readdirSync(folder)]).toEqual([
    expect.stringContaining('Its folder is ~/routines-bots/ada.'),
    [],
  ]);
  expect(JSON.parse(await said(sandbox, 'Ada', '/status')).cwd).toBe(folder);

  mkdirSync(join(sandbox.root, '.ssh'));
  const reads = ['notes', '~/.ssh/id_ed25519', join(sandbox.home, 'state.json')]
    .map((path) => `/ask-read ${path}`)
    .join('\n');
  expect(await said(sandbox, 'Ada', reads)).toBe('Allowed.\n\nDenied.\n\nDenied.');
  await sandbox.json('bots', 'edit', 'Ada', '--cwd', '~');
  expect(await said(sandbox, 'Ada', reads)).toBe('Allowed.\n\nDenied.\n\nDenied.');
});

test('Test with no folder runs in an empty one, which is then deleted', async ({ sandbox, client }) => {
  sandbox.install('agent', `pwd -P > "$HOME/where"; ls -A >> "$HOME/where"; exec '${command}' '${args[0]}'`);
  expect(
    (await client.call('agents.test', { runtime: { kind: 'agent', command: 'agent', sandbox: false } })).ok,
  ).toBe(true);
  const [where, ...files] = readFileSync(join(sandbox.root, 'where'), 'utf8').trim().split('\n');
  expect([where === realpathSync(sandbox.root), files, existsSync(where)]).toEqual([false, [], false]);
});

test('the command shows, sets and lifts the limit on what a bot schedules', async ({
  sandbox,
  daemon: _started,
}) => {
  const limitAfter = async (...words: string[]) =>
    (await sandbox.json('bots', ...words)).bot.maxSelfScheduledPerDay;
  expect(await limitAfter('add', 'Ada', ...SCRIPTED)).toBe(50);
  expect(await limitAfter('edit', 'Ada', '--max-self-scheduled', '200')).toBe(200);
  expect(await limitAfter('edit', 'Ada', '--model', 'deep')).toBe(200);
  expect((await sandbox.routines('bots', 'show', 'Ada')).stdout).toMatch(
    /Self-scheduled.*at most 200 turns a day/,
  );
  expect(await limitAfter('edit', 'Ada', '--no-max-self-scheduled')).toBeNull();
});
