import { once } from 'node:events';
import { createServer } from 'node:http';
import { json } from 'node:stream/consumers';
import { expect, onTestFinished, test, vi } from 'vitest';
import { every, HOUR, MINUTE, SECOND, startWorld } from './support/world.ts';

const PATIENCE = { timeout: 30_000 };

/** A status of 0 never answers. */
async function failingOnce(firstStatus: number, login = '', headers = {}) {
  const posts: any[] = [];
  const receiver = { status: firstStatus };
  const server = createServer(async (request, response) => {
    const { status } = receiver;
    posts.push({
      status,
      path: request.url,
      authorization: request.headers.authorization,
      body: await json(request),
    });
    if (status) response.writeHead(status, headers).end();
  }).listen(0, '127.0.0.1');
  await once(server, 'listening');
  onTestFinished(() => void server.close().closeAllConnections());
  const url = `http://${login}127.0.0.1:${server.address().port}/secret`;
  const world = Object.assign(await startWorld(), { posting: 0 });
  const realFetch = fetch;
  vi.stubGlobal('fetch', (...request: Parameters<typeof fetch>) => {
    world.posting++;
    return realFetch(...request).finally(() => world.posting--);
  });
  onTestFinished(() => void vi.unstubAllGlobals());
  world.runtime.answer = () =>
    world.runtime.turns.length === 1
      ? { status: 'failed', reason: 'error', detail: '<!channel> & co' }
      : { status: 'done' };
  await world.call('settings.update', { webhookUrl: url, webhookFailureUrl: `${url}/fail` });
  const routine = await world.add(every(100 * 24 * 60));
  await world.call('routines.runNow', { id: routine.id });
  await vi.waitFor(() => expect(posts).toHaveLength(1), PATIENCE);
  return { world, routine, posts, receiver, url };
}

test('bad and good news go to their addresses, as JSON in which a bot’s text stays text', async () => {
  const { world, routine, posts } = await failingOnce(200, 'me:p%40ss@');
  await world.call('routines.runNow', { id: routine.id });
  await vi.waitFor(() => expect(posts).toHaveLength(2), PATIENCE);
  expect(posts).toMatchObject([
    {
      path: '/secret/fail',
      authorization: `Basic ${btoa('me:p@ss')}`,
      body: {
        event: 'failed',
        title: '“Job” failed',
        message: '<!channel> & co',
        text: '“Job” failed\n&lt;!channel&gt; &amp; co',
        routineId: routine.id,
      },
    },
    { path: '/secret', body: { event: 'recovered' } },
  ]);
});

test('the failure that stopping causes still goes out', async () => {
  const { world, posts } = await failingOnce(200);
  world.runtime.answer = undefined;
  await world.call('routines.runNow', { id: (await world.add(every(60), { name: 'Cut off' })).id });
  await world.quit();
  await vi.waitFor(() => expect(posts.at(-1).body.title).toBe('“Cut off” failed'), PATIENCE);
});

/** Moves the clock only between posts, so that none is cut off by its time limit. */
async function passBetweenPosts(world, ms: number) {
  for (let left = ms; left > 0; left -= 5 * SECOND) {
    await vi.waitFor(() => expect(world.posting).toBe(0), { ...PATIENCE, interval: 1 });
    await world.settle();
    await world.pass(5 * SECOND);
  }
}

const events = (posts) => posts.filter(({ status }) => status === 200).map(({ body }) => body.event);
const noticeSummaries = async (world) => (await world.notices()).map(({ summary }) => summary);

test.each([6 * SECOND, 160 * SECOND])(
  'after an outage of %i ms the posts arrive once each, in order',
  async (outage) => {
    const { world, routine, posts, receiver } = await failingOnce(503);
    await world.call('routines.runNow', { id: routine.id });
    await passBetweenPosts(world, outage);
    expect(await noticeSummaries(world)).toEqual(
      outage > MINUTE ? ['Notices are not reaching the webhook'] : [],
    );
    receiver.status = 200;
    await passBetweenPosts(world, 6 * MINUTE);
    expect([events(posts), await world.notices()]).toEqual([['failed', 'recovered'], []]);
  },
);

test.each(['quit', 'crash'] as const)('posts that wait outlive a %s', async (how) => {
  const { world, routine, posts, receiver } = await failingOnce(503);
  await world.call('routines.runNow', { id: routine.id });
  await passBetweenPosts(world, 5 * SECOND);
  await vi.waitFor(() => expect(world.posting).toBe(0), PATIENCE);
  receiver.status = 200;
  await world.restart({ how, away: HOUR });
  await vi.waitFor(() => expect(events(posts)).toEqual(['failed', 'recovered']), PATIENCE);
});

test.each(['600', 'Mon, 01 Jun 2026 08:10:00 GMT'])(
  'Retry-After: %s is honoured, across a restart',
  async (retryAfter) => {
    const { world, posts, receiver } = await failingOnce(429, '', { 'retry-after': retryAfter });
    await passBetweenPosts(world, MINUTE);
    receiver.status = 200;
    await world.restart();
    await passBetweenPosts(world, 9 * MINUTE - 5 * SECOND);
    expect(posts).toHaveLength(1);
    await passBetweenPosts(world, 10 * SECOND);
    expect(events(posts)).toEqual(['failed']);
  },
);

test('a post is tried for 24 hours, and the owner is then told what did not arrive, without the address', async () => {
  const { world, posts } = await failingOnce(503);
  await passBetweenPosts(world, 3 * MINUTE);
  await world.jump(23 * HOUR);
  await passBetweenPosts(world, 10 * SECOND);
  expect(await noticeSummaries(world)).toEqual(['Notices are not reaching the webhook']);
  await world.jump(HOUR);
  await passBetweenPosts(world, 10 * SECOND);
  const tries = posts.length;
  await passBetweenPosts(world, 10 * MINUTE);
  expect([posts.length, await world.notices()]).toMatchObject([
    tries,
    [
      {
        summary: 'Notices did not reach the webhook',
        body: expect.stringMatching(/^(?!.*secret).*503.*“Job” failed/),
      },
    ],
  ]);
});

test('an answer that no second try can change is final, and holds up no later post', async () => {
  const { world, routine, posts, receiver } = await failingOnce(404);
  await passBetweenPosts(world, MINUTE);
  receiver.status = 200;
  await world.call('routines.runNow', { id: routine.id });
  await passBetweenPosts(world, 10 * SECOND);
  expect([posts.length, events(posts), await noticeSummaries(world)]).toEqual([
    2,
    ['recovered'],
    ['Notices did not reach the webhook'],
  ]);
});

test('a receiver that never answers is tried again, and a corrected address gets what waited', async () => {
  const { world, posts, receiver, url } = await failingOnce(0);
  await world.pass(10 * SECOND);
  receiver.status = 503;
  await passBetweenPosts(world, 10 * SECOND);
  expect(posts).toHaveLength(2);
  receiver.status = 200;
  await world.call('settings.update', { webhookFailureUrl: `${url}/new` });
  await vi.waitFor(
    () => expect(posts.at(-1)).toMatchObject({ path: '/secret/new', body: { event: 'failed' } }),
    PATIENCE,
  );
});

test('a notification that the desktop refuses is shown in the window, until one gets through', async () => {
  const world = await startWorld();
  world.finishAtOnce();
  world.notifierBroken = true;
  await world.add(every(10), { notify: 'results' });
  await world.pass(25 * MINUTE);
  expect(await world.notices()).toMatchObject([
    { summary: 'Notifications are not being shown', body: expect.stringContaining('no notification server') },
  ]);
  world.notifierBroken = false;
  await world.pass(10 * MINUTE);
  expect([world.shown.length, await world.notices()]).toEqual([1, []]);
});
