import { expect, test } from 'vitest';
import { LIMITS } from '../../src-shared/limits.ts';
import { every, startWorld } from './support/world.ts';

test('a gate’s output is handed on whole up to its stated limit, and never beyond it', async () => {
  const world = await startWorld();
  const { id } = await world.add(every(60), { gate: 'check' });
  const handedOn = async (printed: string): Promise<string> => {
    world.runtime.answer = ({ message, write }) => {
      if (message.text === 'check') write(printed);
      return { status: 'done' };
    };
    await world.call('routines.runNow', { id });
    await world.settle();
    return world.runtime.turns.at(-1)!.message.envelope!.gateOutput!;
  };
  const most = 'x'.repeat(LIMITS.gateOutputChars);
  expect(await handedOn(most)).toBe(most);
  const cut = await handedOn(`${most}!`);
  expect(cut).toMatch(/^x+\n\[… 51 characters left out …\]\nx+!$/);
  expect(cut.length).toBeLessThanOrEqual(most.length);
});
