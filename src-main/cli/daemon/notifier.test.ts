import { expect, test } from 'vitest';
import { createNotifier } from './notifier.ts';

test('of a burst, each notification is either shown or logged, and the desktop gets one at a time', async () => {
  const [shown, logged]: [string[], string[]] = [[], []];
  let showing = 0;
  const desktop = {
    async show({ summary }: { summary: string }) {
      expect((showing += 1)).toBe(1);
      await new Promise(setImmediate);
      showing -= 1;
      shown.push(`Notification: ${summary}`);
    },
  };
  const notifier = createNotifier(desktop, (level, line) => level === 'info' && logged.push(line));
  const summaries = Array.from({ length: 200 }, (_, index) => String(index));
  const tries = await Promise.allSettled(summaries.map((summary) => notifier.show({ summary })));
  expect(shown).toHaveLength(50);
  expect(tries.filter(({ status }) => status === 'fulfilled')).toHaveLength(50);
  expect([...shown, ...logged]).toEqual(summaries.map((summary) => `Notification: ${summary}`));
});
