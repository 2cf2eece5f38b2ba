import { homedir } from 'node:os';
import { join } from 'node:path';
import ICAL from 'ical.js';
import { expect, test } from 'vitest';
import { cron, dailyAt, every, startWorld, type World } from '../support/world.ts';

const exported = async (world: World, params = {}) => world.call('transfer.export', params);
const listed = async (world: World, what: 'bots' | 'routines') => (await world.call(`${what}.list`))[what];

test('routines arrive with every option, turned off, and only once', async () => {
  const from = await startWorld();
  const botId = await from.addAgent({ cwd: '~/work', permissions: 'read_only' }, { maxCostPerDay: 2 });
  const options = {
    name: 'Report',
    prompt: 'Is sort_key=name a "key"?\n',
    timeZone: 'Asia/Tokyo',
    overlap: 'queue',
    gate: 'test -s inbox',
    notify: 'failures',
    skipDates: ['2026-12-25'],
    endDate: '2027-01-01',
    retries: 2,
    maxRunsPerDay: 3,
  };
  const fortnightly = { kind: 'weekly', days: ['fri'], times: ['16:00'], everyWeeks: 2 };
  const { schedule } = await from.add(fortnightly, { botId, ...options });
  await from.add(fortnightly, { botId, ...options, name: 'Its twin' });
  await from.add({ kind: 'once', at: '2026-06-02T09:00' }, { botId: from.reminders });
  const { text } = await exported(from);

  const to = await startWorld('2026-06-10T08:00:00Z');
  await to.call('transfer.import', { text });
  const routines = await listed(to, 'routines');
  const [, , ada] = await listed(to, 'bots');
  expect(ada).toMatchObject({ maxCostPerDay: 2, runtime: { cwd: '~/work', permissions: 'read_only' } });
  expect(routines).toMatchObject([
    { botId: to.reminders, enabled: false },
    { ...options, schedule, botId: ada.id, enabled: false },
    { name: 'Its twin' },
  ]);
  for (const world of [from, to]) {
    const { items } = await world.call('transfer.import', { text });
    expect(items.map(({ status }) => status)).toEqual(Array(6).fill('exists'));
  }
});

test('an export holds no secret, says what it left out, and still matches its source', async () => {
  const from = await startWorld();
  await from.call('channels.create', { name: 'Hook', kind: 'webhook', url: 'http://127.0.0.1:9/s3cret' });
  await from.addAgent({
    env: { KEY: 's3cret' },
    args: ['--api-key', 's3cret', '--token=s3cret', '--max-tokens', '9'],
  });
  await from.call('transfer.import', { text: "PATH=/opt/bin\nDB=pg://a:s3cret'@b\n@daily dump" });
  await from.add(every(5), {
    prompt: `PGPASSWORD='s3cret 1' psql; export GH_TOKEN="s3cret"\nN=3 A_KEY=$(pass show a) run`,
    gate: 'API_KEY=s3cret check',
  });
  const { text, leftOut } = await exported(from);
  expect(text).not.toContain('s3cret');
  for (const kept of ['/opt/bin', 'N=3 A_KEY=$(pass show a) run', '"9"']) expect(text).toContain(kept);
  expect(leftOut.join('\n')).toMatch(
    /arguments of “Ada”.*PGPASSWORD, GH_TOKEN and API_KEY.*KEY and DB, kept as secrets.*channels.*Hook/s,
  );
  expect(
    (await from.call('transfer.preview', { text })).items.filter(({ status }) => status === 'new'),
  ).toEqual([]);

  const { items } = await (await startWorld()).call('transfer.import', { text });
  expect(items.map(({ note }) => note).join('\n')).toMatch(
    /secret back.*KEY is missing.*DB is missing.*needs PGPASSWORD.*gate/s,
  );
});

test('a file gives no bot a free hand, and changes no bot that is here', async () => {
  const from = await startWorld();
  await from.addAgent({ permissions: 'allow_all', args: ['--acp'] });
  const to = await startWorld();
  // On real computers both are ~/routines-bots.
  const text = (await exported(from)).text.replace(from.botsFolder, to.botsFolder);
  const { items } = await to.call('transfer.import', { text });
  expect(items.at(-1)).toMatchObject({
    words: `An agent: agent --acp, in ${to.botsFolder}/ada`,
    note: expect.stringContaining('asks first'),
  });
  const again = await to.call('transfer.import', { text });
  expect(again.items.at(-1).note).toContain('Yours is to ask first');
  expect((await listed(to, 'bots')).at(-1).runtime.permissions).toBe('ask');
});

const withBot = (runtime: object, prompts = ['work']) =>
  JSON.stringify({
    format: 'routines',
    version: 1,
    bots: [{ name: 'Ada', runtime: { kind: 'agent', command: 'agent', cwd: '~/site', ...runtime } }],
    routines: prompts.map((name) => ({
      name,
      bot: 'Ada',
      prompt: name,
      schedule: every(60),
      timeZone: 'UTC',
    })),
  });

test.each([
  [{ cwd: '~/other' }, {}, 'another folder'],
  [{ permissions: 'allow_all' }, {}, 'wider permissions'],
  [{ permissions: 'ask' }, { permissions: 'read_only' }, 'wider permissions'],
  [{ args: ['--yolo'] }, {}, 'another program'],
])('a routine does not join a namesake with %j, however often it is imported', async (ours, theirs, why) => {
  const world = await startWorld();
  await world.addAgent({ cwd: '~/site', ...ours });
  const { items } = await world.call('transfer.import', { text: withBot(theirs) });
  expect(items[0]).toMatchObject({
    status: 'new',
    name: 'Ada (imported)',
    note: expect.stringContaining(why),
  });
  await world.call('transfer.import', { text: withBot(theirs) });
  const [, , , ...added] = await listed(world, 'bots');
  expect(added).toMatchObject([{ runtime: { cwd: '~/site', ...theirs } }]);
  expect(await listed(world, 'routines')).toMatchObject([{ botId: added[0].id }]);
});

test('a routine joins a namesake in the same folder that may do no more', async () => {
  const world = await startWorld();
  const botId = await world.addAgent({ cwd: join(homedir(), 'site/'), permissions: 'read_only' });
  await world.call('transfer.import', { text: withBot({}) });
  expect(await listed(world, 'routines')).toMatchObject([{ botId }]);
});

test('an imported bot is known again after it was changed, and takes nothing new once it may do more', async () => {
  const world = await startWorld();
  const statuses = async (prompts?: string[]) =>
    (await world.call('transfer.import', { text: withBot({}, prompts) })).items.map(({ status }) => status);
  await statuses();
  const { id, runtime } = (await listed(world, 'bots')).at(-1);
  await world.call('bots.update', { id, name: 'Mine', runtime: { ...runtime, cwd: '~/moved' } });
  await world.restart();
  expect(await statuses()).toEqual(['exists', 'exists']);
  await world.call('bots.update', { id, runtime: { ...runtime, permissions: 'allow_all' } });
  expect(await statuses()).toEqual(['exists', 'exists']);
  expect(await statuses(['work', 'more'])).toEqual(['new', 'exists', 'new']);
  expect(await statuses(['work', 'more'])).toEqual(['exists', 'exists', 'exists']);
  expect((await world.call('routines.list', { botId: id })).routines).toHaveLength(1);
});

test('a reminder never lands on a shell that has its bot’s name', async () => {
  const world = await startWorld();
  const text = JSON.stringify({
    format: 'routines',
    version: 1,
    bots: [{ name: 'shell', runtime: { kind: 'reminder' } }],
    routines: [
      { name: 'A', bot: 'shell', prompt: 'reboot the router', schedule: every(60), timeZone: 'UTC' },
    ],
  });
  await world.call('transfer.import', { text });
  await world.call('transfer.import', { text });
  const [, , ...added] = await listed(world, 'bots');
  expect(added).toMatchObject([{ name: 'shell (reminder)', runtime: { kind: 'reminder' } }]);
  expect(await listed(world, 'routines')).toMatchObject([{ botId: added[0].id }]);
});

async function calendar(world: World, days: number) {
  const { text, leftOut } = await exported(world, { format: 'ics', days });
  const events = new ICAL.Component(ICAL.parse(text)).getAllSubcomponents('vevent').map((event) => {
    const [uid, summary, start] = ['uid', 'summary', 'dtstart'].map((name) =>
      String(event.getFirstPropertyValue(name)),
    );
    return { uid, summary, start };
  });
  const timesOf = (name: string) =>
    events.filter(({ summary }) => summary === name).map(({ start }) => start);
  return { events, timesOf, leftOut };
}

test('the calendar has just the times that will run, across a clock change', async () => {
  const world = await startWorld('2026-03-04T12:00:00Z');
  const name = `a, b; c\\n END:VEVENT ${'日本語😀'.repeat(20)}`;
  const dates = { skipNext: true, skipDates: ['2026-03-09'], endDate: '2026-03-10' };
  await world.add(dailyAt('02:30'), { name, timeZone: 'America/New_York', ...dates });
  await world.add(dailyAt('09:00'), { name: 'Plain' });
  await world.add(dailyAt('09:00'), { name: 'Off', enabled: false });
  const { events, timesOf, leftOut } = await calendar(world, 8);
  expect(timesOf(name)).toEqual(
    ['06T07:30', '07T07:30', '08T07:00', '10T06:30'].map((time) => `2026-03-${time}:00Z`),
  );
  expect(new Set(events.map(({ uid }) => uid)).size).toBe(4 + 8);
  expect(leftOut).toEqual(['1 routine turned off, or of a paused bot.']);

  await world.call('app.pause', { until: '2026-03-11T09:00' });
  expect((await calendar(world, 8)).events.map(({ uid }) => uid)).toEqual(
    events.slice(-2).map(({ uid }) => uid),
  );
  await world.call('app.pause');
  expect((await calendar(world, 8)).events).toEqual([]);
});

test('the calendar has no control codes and no secret', async () => {
  const world = await startWorld();
  for (const name of ['\u001B[31mRed\u0007\u009D\u202E\u007F', '\u0001'])
    await world.add(dailyAt('09:00'), { name });
  // Only its later text shows that this name ends in a secret.
  const prompt = 'pg_dump postgres://ada:abc-and-then-a-lot-more-of-it@db';
  const { id } = await world.add(dailyAt('09:00'), { name: prompt.slice(0, 40) });
  await world.call('routines.update', { id, prompt });
  const { events } = await calendar(world, 1);
  expect(events.map(({ summary }) => summary)).toEqual(['Red', 'Routine', 'pg_dump']);
});

test('dense routines share the calendar’s room, crowd out no other, and are named', async () => {
  const world = await startWorld();
  await world.add(cron('* * * * *'), { name: 'Dense' });
  const alone = await calendar(world, 366);
  expect(alone.leftOut).toEqual([
    'The times of “Dense” from Tuesday 2 June 2026 at 0:41 on: there was room for 1,000.',
  ]);
  for (let count = 0; count < 11; count++) await world.add(every(1));
  await world.add(dailyAt('09:00'), { name: 'Daily' });
  const { events, timesOf, leftOut } = await calendar(world, 366);
  expect([events.length, timesOf('Daily').length, leftOut.length]).toEqual([10_000, 366, 12]);
});
