import { expect, onTestFinished, test, vi } from 'vitest';
import type { Notice } from '../../src-shared/notice.ts';
import { fakeProtocol } from '../../tests/window/fake-protocol.ts';
import { notices } from './records.ts';

const notice = (id: string, summary = 'old'): Notice => ({
  id,
  summary,
  body: '',
  at: '2027-01-05T09:00:00Z',
});

test('a slow reply neither overwrites nor brings back what a notification changed', async () => {
  const reply = Promise.withResolvers<{ notices: Notice[] }>();
  const core = fakeProtocol({ 'notices.list': () => reply.promise });
  onTestFinished(notices.start());
  core.notify('notice.changed', { id: 'a', notice: notice('a', 'new') });
  core.notify('notice.changed', { id: 'b', notice: null });
  await expect.poll(() => notices.getState().items.size).toBe(1);
  reply.resolve({ notices: [notice('a'), notice('b'), notice('c')] });
  await expect.poll(() => notices.getState().loaded).toBe(true);
  expect([...notices.getState().items.values()]).toEqual([notice('a', 'new'), notice('c')]);
});

test('a burst of 1,000 notifications is one change of state', async () => {
  const core = fakeProtocol({ 'notices.list': () => ({ notices: [] }) });
  onTestFinished(notices.start());
  await expect.poll(() => notices.getState().loaded).toBe(true);
  const changed = vi.fn();
  onTestFinished(notices.subscribe(changed));
  for (let n = 0; n < 1000; n++) core.notify('notice.changed', { id: `${n}`, notice: notice(`${n}`) });
  await expect.poll(() => notices.getState().items.size).toBe(1000);
  expect(changed).toHaveBeenCalledOnce();
});
