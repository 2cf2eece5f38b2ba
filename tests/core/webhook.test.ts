import { once } from 'node:events';
import { createServer } from 'node:http';
import { json } from 'node:stream/consumers';
import { expect, onTestFinished, test, vi } from 'vitest';
import { every, MINUTE, SECOND, startWorld } from './support/world.ts';

const PATIENCE = { timeout: 30_000 };

/** A status of 0 never answers. */
async function failingOnce(status: number, login = '') {
  const posts: any[] = [];
  const server = createServer(async (request, response) => {
    posts.push({
      path: request.url,
      authorization: request.headers.authorization,
      body: await json(request),
    });
    if (status) response.writeHead(status).end();
  }).listen(0, '127.0.0.1');
  await once(server, 'listening');
  onTestFinished(() => void server.close().closeAllConnections());
  const url = `http://${login}127.0.0.1:${server.address().port}/secret`;
  const world = await startWorld();
  world.runtime.answer = () =>
    world.runtime.turns.length === 1
      ? { status: 'failed', reason: 'error', detail: '<!channel> & co' }
      : { status: 'done' };
  await world.call('settings.update', { webhookUrl: url, webhookFailureUrl: `${url}/fail` });
  const routine = await world.add(every(24 * 60));
  await world.call('routines.runNow', { id: routine.id });
  await vi.waitFor(() => expect(posts).toHaveLength(1), PATIENCE);
  return { world, routine, posts };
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

test.each([
  [503, 4],
  [404, 1],
  [0, 4],
])(
  'a webhook that answers %i is tried at most %i times, and the owner is told without its address',
  async (status, tries) => {
    const { world, posts } = await failingOnce(status);
    await vi.waitFor(
      async () => {
        await world.pass(5 * SECOND);
        expect(await world.notices()).toMatchObject([
          { summary: 'Notices are not reaching the webhook', body: expect.not.stringContaining('secret') },
        ]);
      },
      { ...PATIENCE, interval: 10 },
    );
    await world.pass(10 * MINUTE);
    expect(posts.length).toBeLessThanOrEqual(tries);
  },
);
