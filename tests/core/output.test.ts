import { expect, test } from 'vitest';
import { every, MINUTE, SECOND, startWorld } from './support/world.ts';

test.each([
  ['a line', 0],
  ['the end of a flood', 17 * 2 ** 20],
])('%s is on disk within a second', async (_what, before) => {
  const world = await startWorld();
  await world.add(every(1));
  await world.pass(MINUTE);
  const [{ message, write }] = world.runtime.open;
  write('y'.repeat(before));
  await world.pass(SECOND);
  write('Last words');
  await world.pass(SECOND - 1);
  await world.restart({ how: 'crash' });
  expect((await world.call('messages.output', { id: message.id, from: before })).text).toBe('Last words');
});
