import { expect } from 'vitest';
import { test } from './owner.ts';

test('a watcher costs nothing until there is news, and a broken gate never passes for no change', async ({
  owner,
}) => {
  const next = async () => {
    const due = Date.parse((await owner.routine('Inbox')).nextRunAt!);
    return owner.liveThrough(new Date(due + 60_000).toISOString().slice(0, 16), 'Inbox');
  };
  await owner.types('mkdir inbox');
  await owner.follows('A watcher');
  for (let time = 0; time < 3; time++)
    expect(await next()).toMatchObject({ status: 'skipped', reason: 'gate' });
  expect(owner.requestsToAda()).toEqual([]);

  await owner.types(`touch 'inbox/"bill".pdf' inbox/note.txt`);
  expect(await next()).toMatchObject({ status: 'done' });
  expect(owner.requestsToAda()).toEqual([expect.stringContaining(JSON.stringify('"bill".pdf\nnote.txt'))]);
  expect(owner.requestsToAda()[0]).toContain('reply with exactly NOTHING_TO_REPORT');

  await owner.types("routines edit Inbox -- '/say NOTHING_TO_REPORT'");
  expect(await next()).toMatchObject({ status: 'done', quiet: true });

  await owner.types('rm -r inbox');
  expect(await next()).toMatchObject({ status: 'failed', detail: expect.stringContaining('No such file') });
  await owner.types("routines edit Inbox --gate 'sleep 600' --gate-timeout 1s");
  expect(await next()).toMatchObject({ status: 'failed', reason: 'timeout' });
  await owner.types('routines edit Inbox --gate false --gate-timeout 1m');
  expect(await next()).toMatchObject({ status: 'skipped', reason: 'gate' });

  // The second failure has another cause than the first.
  expect((await owner.told(4)).map(({ event }) => event)).toEqual([
    'result',
    'failed',
    'failed',
    'recovered',
  ]);
  expect(owner.requestsToAda()).toHaveLength(2);
  expect(await owner.types('routines runs Inbox')).toContain('Nothing new in 3 runs');
});
