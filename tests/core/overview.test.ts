import { describe, expect, test } from 'vitest';
import { QUIET_MARKER } from '../../src-shared/limits.ts';
import { cron, dailyAt, DAY, every, HOUR, MINUTE, startWorld, type World } from './support/world.ts';

const entriesOf = (days) => days.flatMap((day) => day.hours.flatMap((hour) => hour.entries));
const agenda = async (world: World, from: string, more = {}) =>
  (await world.call('agenda.days', { from, ...more })).days;

/** Every shell turn prints its own script, and fails if that says so. */
function echo(world: World) {
  world.runtime.answer = ({ message: { text }, write }) => {
    if (text !== 'silent') write(text);
    return text === 'fail' ? { status: 'failed', reason: 'error', detail: 'It broke.' } : { status: 'done' };
  };
}

describe('the agenda', () => {
  test('foretells exactly the records that the week then brings', async () => {
    const world = await startWorld();
    world.finishAtOnce();
    await world.add(dailyAt('09:00'), { name: 'Dates', startDate: '2026-06-03', endDate: '2026-06-05' });
    await world.add(dailyAt('23:30'), { name: 'Tokyo', timeZone: 'Asia/Tokyo', skipDates: ['2026-06-04'] });
    await world.add(dailyAt('10:00'), { name: 'Skips next', skipNext: true });
    await world.add(dailyAt('11:00'), { name: 'Off', enabled: false });
    await world.add(dailyAt('12:00'), { name: 'Paused', botId: world.reminders });
    await world.add(every(500), { name: 'Interval' });
    await world.call('bots.setPaused', { id: world.reminders, paused: true });
    await world.call('schedule.create', {
      at: '2026-06-01T15:00',
      action: 'messages.send',
      params: { botId: world.shell, text: 'hello' },
      one_shot: false,
    });
    await world.call('schedule.create', { at: '2026-06-01T15:30', action: 'noop' });
    await world.call('app.pause', { until: '2026-06-02T11:00' });

    const foretold = entriesOf(await agenda(world, '2026-06-01'));
    expect(new Set(foretold.map(({ skip }) => skip))).toEqual(
      new Set([undefined, 'skip_next', 'skip_date', 'paused', 'all_paused']),
    );
    const { entries: next } = await world.call('agenda.next');
    const firsts = Map.groupBy(
      foretold.filter(({ skip }) => !skip),
      (entry: any) => entry.routineId ?? entry.eventId,
    );
    expect(next).toEqual([...firsts.values()].map(([first]) => first));

    await world.pass(7 * DAY);
    const line = ({ at, name, status }) =>
      `${at} ${name} ${{ coming: 'done', will_skip: 'skipped' }[status] ?? status}`;
    const recorded = entriesOf(await agenda(world, '2026-06-01'));
    expect(recorded.map(line).sort()).toEqual(foretold.map(line).sort());
    for (const { at, routineId, skip } of foretold.filter((entry) => entry.routineId)) {
      const { runId } = recorded.find((entry) => entry.at === at && entry.routineId === routineId);
      expect((await world.call('routines.getRun', { runId })).run.reason).toBe(skip);
    }
  });

  test('sums up a dense day as one band that leads to its failure', async () => {
    const world = await startWorld();
    echo(world);
    const { id } = await world.add(cron('*/10 8-11 * * *'));
    await world.pass(HOUR);
    await world.call('routines.update', { id, prompt: 'fail' });
    await world.pass(10 * MINUTE);
    await world.call('routines.update', { id, prompt: 'work' });
    await world.pass(20 * MINUTE);
    const failed = (await world.runs({ id })).find(({ status }) => status === 'failed');
    const [day] = await agenda(world, '2026-06-01', { days: 1, timeZone: 'Asia/Kathmandu' });
    expect(day.hours).toEqual([]);
    expect(day.bands).toEqual([
      {
        name: 'Job',
        routineId: id,
        counts: { done: 8, failed: 1, coming: 14 },
        hours: [13, 14, 15, 16, 17],
        failedHours: [14],
        runId: failed.id,
      },
    ]);
  });

  test('shows every past run once and on its own day, however few or many a week holds', async () => {
    const world = await startWorld();
    world.finishAtOnce();
    const crons = {
      midnight: '0 0 * * *',
      twice: '0 9,23 * * *',
      thrice: '0 9,10,23 * * *',
      burst: '0 1-7 * * 3',
    };
    for (const [name, expression] of Object.entries(crons)) await world.add(cron(expression), { name });
    await world.pass(9 * DAY);
    const week = await agenda(world, '2026-06-02', { perHour: 10 });
    const done = (name) =>
      week.map(
        (day) => entriesOf([day]).filter((entry) => entry.name === name && entry.status === 'done').length,
      );
    expect(['midnight', 'twice', 'thrice', 'burst'].map(done)).toEqual(
      [1, 2, 3, 0].map((count) => Array(7).fill(count)),
    );
    expect(week.flatMap(({ date, bands }) => bands.map(({ name, counts }) => [date, name, counts]))).toEqual([
      ['2026-06-03', 'burst', { done: 7 }],
    ]);
  });

  test('stays small with 1,000 every-minute routines, and keeps a failure in a crowded hour', async () => {
    const world = await startWorld();
    echo(world);
    for (const prompt of ['a', 'b', 'c', 'd', 'fail'])
      await world.add(dailyAt('08:01'), { prompt, name: prompt });
    await world.pass(MINUTE);
    await Promise.all(Array.from({ length: 1000 }, () => world.add(every(1))));
    const days = await agenda(world, '2026-06-01');
    expect(JSON.stringify(days).length).toBeLessThan(12_000);
    expect(days[1]).toMatchObject({ moreBands: 997, bands: Array(3).fill({ counts: { coming: 1440 } }) });
    expect(days[0].hours).toMatchObject([{ hour: 8, more: 2 }]);
    expect(days[0].hours[0].entries).toContainEqual(
      expect.objectContaining({ name: 'fail', status: 'failed' }),
    );
  });

  test.for([
    ['America/New_York', '2027-03-14', { hour: 2, minutes: 60 }, 23],
    ['America/New_York', '2026-11-01', { hour: 1, minutes: -60 }, 25],
    ['America/Santiago', '2026-09-06', { hour: 0, minutes: 60 }, 23],
    ['America/Santiago', '2027-04-03', { hour: 23, minutes: -60 }, 25],
  ] as const)('in %s, %s has its true length', async ([timeZone, date, clockChange, hours]) => {
    const world = await startWorld();
    await world.add(every(60));
    const from = new Date(Date.parse(date) - DAY).toISOString().slice(0, 10);
    const days = await agenda(world, from, { days: 3, timeZone });
    expect(days.map((day) => day.clockChange)).toEqual([undefined, clockChange, undefined]);
    expect(days.map((day) => day.bands[0].counts.coming)).toEqual([24, hours, 24]);
  });
});

describe('results', () => {
  test('failures and output are unread until marked, across a crash; reading changes nothing', async () => {
    const world = await startWorld();
    echo(world);
    const talks = await world.add(every(10), { prompt: 'all  is\nwell' });
    const fails = await world.add(every(30), { prompt: 'fail' });
    const silent = await world.add(every(30), { prompt: 'silent' });
    await world.pass(30 * MINUTE);
    const runs = await world.runs(talks);
    await world.restart({ how: 'crash' });
    expect((await world.routine(talks)).unread).toMatchObject({
      count: 3,
      firstRunId: runs[0].id,
      runId: runs[2].id,
      excerpt: 'all is well',
    });
    expect((await world.routine(silent)).unread).toBeUndefined();
    expect(await world.call('results.summary', { since: '2026-06-01T08:15:00Z' })).toEqual({
      done: 3,
      failed: 1,
      skipped: 0,
      more: false,
    });

    await world.call('results.markRead', { routineId: talks.id });
    await world.restart({ how: 'crash' });
    expect((await world.routine(talks)).unread).toBeUndefined();
    expect((await world.routine(fails)).unread).toMatchObject({
      count: 1,
      failed: true,
      excerpt: 'It broke.',
    });
    await world.call('results.markRead');
    expect((await world.routine(fails)).unread).toBeUndefined();
  });

  test('quiet and gated runs are never unread', async () => {
    const world = await startWorld();
    world.runtime.answer = () => ({ status: 'failed', reason: 'error', exitCode: 1 });
    const quiet = await world.add(every(10), { botId: await world.addAgent() });
    const gated = await world.add(every(10), { gate: 'false' });
    await world.pass(10 * MINUTE);
    await world.reply(QUIET_MARKER);
    expect([await world.story(quiet), await world.story(gated)]).toEqual([
      ['08:10 done'],
      ['08:10 skipped gate'],
    ]);
    for (const routine of [quiet, gated]) expect((await world.routine(routine)).unread).toBeUndefined();
  });
});

describe('search', () => {
  const OUTPUTS = [
    'Backed up 12 files to /mnt/nas-01',
    'Größe: Café MÜNCHEN',
    '東京の天気は晴れです',
    'Резервная копия ГОТОВА',
    '백업이 완료되었습니다',
    'a "quoted" NEAR(x y) OR col:val* <b>100%</b> 🎉',
    `${'filler '.repeat(3000)}needle ${'tail '.repeat(100)}`,
  ];
  const CASES: [query: string, outputs: number[], marked?: string[]][] = [
    ['ACKED', [0], ['acked']],
    ['  files   backed ', [0], ['Backed', 'files']],
    ['nas-01', [0], ['nas-01']],
    ['nas-02', []],
    ['cafe munchen grosse', [1], ['Größe', 'Café', 'MÜNCHEN']],
    ['天気', [2], ['天気']],
    ['晴', [2], ['晴']],
    ['готов', [3], ['ГОТОВ']],
    ['완료', [4], ['완료']],
    ['"quoted', [5], ['"quoted']],
    ['NEAR(x', [5]],
    ['col:val*', [5]],
    ['files OR needle', []],
    ['%', [5]],
    ['🎉', [5], ['🎉']],
    ['needle', [6], ['needle']],
    ['up', [0]],
    [' ', []],
  ];

  async function found(world: World, query: string) {
    const hits: any[] = [];
    for (let from; from !== null;) {
      const page = await world.call('search.output', { query, from });
      hits.push(...page.hits);
      from = page.next;
    }
    return hits;
  }

  test('finds parts of words in any script and takes no text as syntax, indexed or not', async () => {
    const world = await startWorld();
    echo(world);
    const ids: string[] = [];
    for (const text of OUTPUTS)
      ids.push((await world.call('messages.send', { botId: world.shell, text })).message.id);
    for (const wait of [0, HOUR]) {
      await world.pass(wait);
      for (const [query, outputs, marked] of CASES) {
        const hits = await found(world, query);
        expect(
          hits.map(({ messageId }) => ids.indexOf(messageId)),
          query,
        ).toEqual(outputs);
        if (marked)
          expect(hits[0].snippet.filter(({ match }) => match).map(({ text }) => text)).toEqual(marked);
      }
    }
  });

  test('pages give every hit once, newest first, and retention takes hits and unread marks away', async () => {
    const world = await startWorld();
    echo(world);
    const routine = await world.add(every(1), { prompt: 'report ready' });
    await world.pass(45 * MINUTE);
    await world.call('routines.setEnabled', { id: routine.id, enabled: false });
    const runs = (await world.runs(routine)).map(({ id }) => id).reverse();
    expect((await found(world, 'report')).map(({ runId }) => runId)).toEqual(runs);

    await world.call('settings.update', { historyDays: 1 });
    await world.call('messages.send', { botId: world.shell, text: 'newer' });
    await world.pass(2 * DAY);
    // A routine's last run stays, with its output.
    expect((await found(world, 'report')).map(({ runId }) => runId)).toEqual(runs.slice(0, 1));
    expect(await found(world, 'newer')).toHaveLength(1);
    expect((await world.routine(routine)).unread).toBeUndefined();
  });

  test('finds routines by name first, then by text, schedule or bot', async () => {
    const world = await startWorld();
    const byText = await world.add(every(90), { prompt: 'restic backup' });
    const byName = await world.add(dailyAt('09:00'), { name: 'Bäckup photos', botId: world.reminders });
    const ids = async (query) =>
      (await world.call('search.routines', { query })).hits.map((hit) => hit.routineId);
    expect(await ids('backup')).toEqual([byName.id, byText.id]);
    expect(await ids('90 minutes')).toEqual([byText.id]);
    expect(await ids('photos remind')).toEqual([byName.id]);
  });
});
