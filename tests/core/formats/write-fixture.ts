// Writes the fixture of a new format: node tests/core/formats/write-fixture.ts. A released one is never rewritten.
import { copyFileSync, mkdirSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { cron, dailyAt, DAY, every, HOUR, MINUTE, World } from '../support/world.ts';
import { CURRENT_FIXTURE, FILES, FIXTURES } from './fixture-folder.ts';

const world = new World('2027-03-12T13:00:00Z');
world.keychain.is = 'none';
await world.start();
[world.shell, world.reminders] = (await world.call('bots.list')).bots.map(({ id }) => id);
world.runtime.answer = ({ message, write }) => {
  write(`${message.text}: 完了 ✓\n`);
  return message.text === 'false'
    ? { status: 'failed', reason: 'error', exitCode: 1, detail: 'The script exited with code 1.' }
    : { status: 'done', exitCode: 0 };
};

await world.call('settings.update', { historyDays: 400, keepAwake: false, startAtLoginOffered: true });
await world.call('bots.update', {
  id: world.shell,
  runtime: { kind: 'shell', cwd: '~/work', env: { LANG: 'C' } },
});
const { channel } = await world.call('channels.create', {
  name: 'Phone',
  kind: 'ntfy',
  url: 'https://ntfy.example/mine',
});
await world.call('secrets.set', { name: 'RESTIC_PASSWORD', value: 'made-up-password' });
await world.call('secrets.set', { name: 'TOKEN', command: 'pass show token' });
const timeZone = 'America/New_York';
await world.add(dailyAt('02:30'), {
  name: 'Backup',
  timeZone,
  retries: 2,
  skipDates: ['2027-03-20'],
  secrets: ['RESTIC_PASSWORD'],
  pingUrl: 'https://ping.example/backup',
  deliver: [{ channelId: channel.id, on: ['result'] }],
});
await world.add(every(360), { name: 'Watcher', gate: 'true', overlap: 'queue', maxRunsPerDay: 3 });
await world.add(cron('0 9 * * 1-5'), { name: 'Broken', prompt: 'false', turnOffAfterFailures: 1, timeZone });
await world.add(
  { kind: 'monthly', day: { nth: 'last', weekday: 'fri' }, times: ['18:00'] },
  { endDate: '2028-01-01' },
);
await world.add(
  { kind: 'weekly', days: ['fri'], times: ['16:00'], everyWeeks: 2 },
  { botId: world.reminders, name: '報告 📝' },
);
await world.add(
  { kind: 'interval', minutes: 90, window: { days: ['sat'], from: '09:00', to: '12:00' } },
  { missed: 'skip' },
);
await world.add({ kind: 'once', at: '2027-06-01T09:00' }, { maxLateMinutes: 30, warnAfterMinutes: 200_000 });
await world.call('routines.archive', { id: (await world.add(every(5), { name: 'Archived' })).id });
await world.call('schedule.create', { at: '2027-03-12T14:00:00Z', action: 'noop', one_shot: false });
await world.call('schedule.create', {
  at: '2027-04-01T09:00',
  action: 'notifications.send',
  params: { summary: 'Rent' },
});

const botId = await world.addAgent({ args: ['--acp'], model: 'small', cwd: '~/notes' }, { maxCostPerDay: 2 });
await world.call('routines.runNow', { id: (await world.add(cron('@monthly'), { botId, name: 'Brief' })).id });
const { agent } = world.agent.open[0];
const use = { kind: 'execute', title: 'git log', tool: 'Bash', input: '{"command":"git log"}' };
void agent.mayUse(use);
await world.call('permissions.answer', {
  id: (await world.call('permissions.list')).requests[0].id,
  answer: 'always',
});
agent.showTool({ id: 't1', title: use.title, kind: use.kind, status: 'completed', output: 'two commits' });
agent.keepSession({ id: 'first', origin: 'here', contextTokens: 1200 });
await world.reply('**Two** things changed.', {
  inputTokens: 1000,
  outputTokens: 200,
  cost: 0.02,
  currency: 'USD',
});

await world.pass(20 * HOUR);
await world.jump(3 * DAY);
await world.pass(MINUTE);
await world.call('bots.setPaused', { id: botId, paused: true });
await world.call('messages.send', { botId, text: 'Tell me more' });
await world.restart();

const { bots } = await world.call('bots.list');
const reads = [
  ...[
    'bots.list',
    'channels.list',
    'routines.list',
    'schedule.list',
    'schedule.history',
    'permissions.list',
    'notices.list',
    'settings.get',
  ].map((method) => [method, {}]),
  ['routines.list', { archived: true }],
  ['routines.runs', { limit: 1000 }],
  ...bots.map(({ id }) => ['messages.list', { botId: id, limit: 200 }]),
];
const replies = [];
for (const [method, params] of reads)
  replies.push({ method, params, reply: await world.call(method, params) });
await world.quit();

const folder = join(FIXTURES, CURRENT_FIXTURE);
mkdirSync(folder);
for (const file of FILES) copyFileSync(join(world.home, file), join(folder, file));
const now = new Date(world.clock.wall).toISOString();
writeFileSync(
  join(folder, 'expected.json'),
  `{"now":"${now}","replies":[\n${replies.map((each) => JSON.stringify(each)).join(',\n')}\n]}\n`,
);
rmSync(world.home, { recursive: true });
