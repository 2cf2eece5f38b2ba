import { afterEach, beforeEach, expect, test, vi } from 'vitest';
import { Refusal } from '../../../src-shared/errors.ts';
import { ON_TIME_MS } from '../../../src-shared/limits.ts';
import { GRACE_MS, CoreConnection } from './core-connection.ts';

beforeEach(() => void vi.useFakeTimers());
afterEach(() => void vi.useRealTimers());

const apiOf = (name: string) => ({ call: async () => ({ from: name }), listen: () => () => {} });

/** An app on a data folder whose daemon is `up`, `gone`, or `mute`: holding the folder without answering. */
function world(daemon: 'up' | 'gone' | 'mute') {
  let connection = Promise.withResolvers<void>();
  const service = { api: apiOf('app'), tell: vi.fn(), stop: vi.fn() };
  const options = {
    startService: vi.fn(async () => {
      if (daemon !== 'gone') throw new Refusal('conflict', 'Held.');
      return service as any;
    }),
    async connectToDaemon() {
      if (daemon !== 'up') return undefined;
      connection = Promise.withResolvers();
      return { api: apiOf('daemon'), closed: connection.promise, close: connection.resolve };
    },
    onChange: vi.fn(),
    onFailure: vi.fn(),
  };
  const core = new CoreConnection(options);
  return {
    ...options,
    core,
    service,
    ask: () => core.call('app.status', {}, { door: 'window' }),
    async daemonIs(now: typeof daemon, forMs: number) {
      daemon = now;
      if (now !== 'up') connection.resolve();
      await vi.advanceTimersByTimeAsync(forMs);
    },
  };
}

test('a daemon that is restarted keeps the data folder, and the wait is shown', async () => {
  const { core, ask, daemonIs, startService, onChange } = world('up');
  const heard = vi.fn();
  core.listen(heard);
  await core.start();
  await daemonIs('gone', GRACE_MS - 1000);
  expect(heard.mock.calls).toEqual([[{ type: 'app.storage', fault: expect.stringContaining('daemon') }]]);
  expect(await ask()).toMatchObject({ error: { message: expect.stringContaining('takes over') } });
  await daemonIs('up', 10 * GRACE_MS);
  expect(await ask()).toEqual({ from: 'daemon' });
  expect([startService.mock.calls.length, onChange.mock.calls.length, vi.getTimerCount()]).toEqual([0, 1, 0]);
});

test('a daemon that stays away is replaced before any due time is late, and the owner is told', async () => {
  const { core, ask, daemonIs, service } = world('up');
  await core.start();
  await daemonIs('gone', ON_TIME_MS / 2);
  expect(await ask()).toEqual({ from: 'app' });
  expect(service.tell).toHaveBeenCalledOnce();
});

test('a daemon that holds the folder and stops answering is reported', async () => {
  const { core, daemonIs, onFailure } = world('up');
  await core.start();
  await daemonIs('mute', ON_TIME_MS);
  expect(onFailure.mock.calls).toEqual([[expect.objectContaining({ code: 'conflict' })]]);
});

test('a daemon that is still starting is waited for', async () => {
  const { core, ask, daemonIs } = world('mute');
  const started = core.start();
  await daemonIs('mute', 2000);
  await daemonIs('up', 1000);
  await started;
  expect(await ask()).toEqual({ from: 'daemon' });
});

test('an app that quits while it waits takes nothing over', async () => {
  const { core, daemonIs, startService, onChange } = world('up');
  await core.start();
  await daemonIs('gone', 1000);
  await Promise.all([core.stop(), daemonIs('gone', ON_TIME_MS)]);
  expect([startService.mock.calls, onChange.mock.calls]).toEqual([[], []]);
});

test('a window that asks before the start is answered after it', async () => {
  const { core, ask } = world('gone');
  const answer = ask();
  await vi.advanceTimersByTimeAsync(1000);
  await core.start();
  expect(await answer).toEqual({ from: 'app' });
});
