import { readFileSync } from 'node:fs';
import { expect } from 'vitest';
import { eventually } from '../daemon/harness.ts';
import { test } from './owner.ts';

test('a backup retries, tells of a streak and of its end once each, warns when stale, and turns itself off', async ({
  owner,
}) => {
  const night = (day: number) => owner.liveThrough(`2027-03-0${day}T03:00`, 'Backup');
  owner.sandbox.install('notify-send', 'echo "$3" >> ~/shown');
  await owner.types('mkdir Documents nas; echo kept > Documents/letter');
  await owner.follows('A backup');
  expect(await night(1)).toMatchObject({ status: 'done', attempts: 1 });
  expect(await owner.types('tar xOf nas/documents.tgz')).toBe('kept\n');

  // A wait counts only time awake, so no jump of the clock can shorten it.
  await owner.types('rm -r nas; routines edit Backup --retries 1 --retry-delay 1s');
  const failed = await night(2);
  expect(failed).toMatchObject({ status: 'failed', attempts: 2 });
  await owner.types('routines edit Backup --retries 0');
  await owner.told(2);
  await night(3);
  await owner.wakeAt('2027-03-03T09:00');
  await owner.told(3);
  await owner.types('mkdir nas');
  await night(4);
  await owner.told(4);

  await owner.types('rm -r nas; routines edit Backup --no-warn-after');
  for (const day of [5, 6, 7, 8]) await night(day);
  expect((await owner.story('Backup')).map((run) => run.split(' ')[1]).join(' ')).toBe(
    'done failed failed done failed failed failed',
  );
  expect(await owner.routine('Backup')).toMatchObject({ enabled: false, nextRunAt: null });

  const told = await owner.told(6);
  const titles = ['failed', 'is overdue', 'works again', 'failed', 'turned itself off'].map(
    (news) => `“Backup” ${news}`,
  );
  expect(told.map(({ title }) => title)).toEqual(['Routines can reach you', ...titles]);
  expect(told[1]).toMatchObject({
    event: 'failed',
    runId: failed.id,
    text: expect.stringContaining('code 2'),
  });
  await eventually(() => expect(readFileSync(owner.path('shown'), 'utf8')).toBe(`${titles.join('\n')}\n`));
});
