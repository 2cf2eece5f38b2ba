import { expect } from 'vitest';
import { test } from './owner.ts';

test('a nightly job stops at its own budget and at its bot’s, says so once, and shows its spend', async ({
  owner,
}) => {
  const runNow = async (name: string) => {
    await owner.client.call('routines.runNow', { id: (await owner.routine(name)).id });
    return owner.lastEnded(name);
  };
  await owner.follows('A nightly agent job');
  await owner.types("routines edit Triage --notify never -- '/usage 100 1.25'");
  await owner.liveThrough('2027-03-01T02:00', 'Triage');
  for (let run = 0; run < 3; run++) await runNow('Triage');
  expect(await owner.story('Triage')).toEqual(
    ['done', 'done', 'skipped budget', 'skipped budget'].map((end) => `03-01 ${end}`),
  );

  await owner.types(
    "routines add 'every day at 5am' --bot Ada --name Dear --notify never -- '/usage 100 2.5'",
  );
  expect(await owner.liveThrough('2027-03-01T05:00', 'Dear')).toMatchObject({ status: 'done' });
  expect(await runNow('Dear')).toMatchObject({
    reason: 'budget',
    detail: expect.stringContaining('“Ada” has spent 5'),
  });

  await owner.types("routines edit Triage -- '/usage 100 0.25'");
  expect(await owner.liveThrough('2027-03-02T02:00', 'Triage')).toMatchObject({ status: 'done' });
  for (let run = 0; run < 3; run++) await runNow('Triage');
  expect((await owner.story('Triage')).slice(4)).toEqual(
    ['done', 'done', 'done', 'skipped budget'].map((end) => `03-02 ${end}`),
  );

  expect(owner.requestsToAda()).toHaveLength(6);
  expect((await owner.told(3)).map(({ message }) => message)).toEqual([
    expect.stringContaining('“Triage” has spent 2.5'),
    expect.stringContaining('“Ada” has spent 5'),
    expect.stringContaining('limit of 3 runs'),
  ]);
  expect(await owner.follows('A nightly agent job', 1)).toContain('3.25 USD');
});
