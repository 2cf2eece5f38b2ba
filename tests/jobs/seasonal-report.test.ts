import { expect } from 'vitest';
import { test } from './owner.ts';

test('a fortnightly report keeps to its season, and every time left out has a record with its reason', async ({
  owner,
}) => {
  const fridays = async (...dates: string[]) => {
    for (const date of dates) await owner.liveThrough(`2027-${date}T16:00`, 'Report');
  };
  await owner.types('mkdir Documents');
  await owner.follows('A fortnightly');
  await fridays('03-05', '03-19', '04-02', '04-09', '04-16', '04-30');
  await owner.follows('A fortnightly', 1);
  await fridays('05-14');
  await owner.follows('A fortnightly', 2);
  await fridays('05-28', '06-11', '06-25', '07-09');

  expect(await owner.story('Report')).toEqual([
    '04-02 done',
    '04-16 done',
    '04-30 skipped skip_date',
    '05-14 skipped skip_next',
    '05-28 skipped all_paused',
    '06-11 done',
    '06-25 done',
  ]);
  expect(await owner.routine('Report')).toMatchObject({ enabled: false, skipNext: false });
  expect((await owner.told(4)).at(-1)).toMatchObject({
    event: 'result',
    message: expect.stringContaining('Documents'),
  });
});
