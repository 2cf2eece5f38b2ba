import { expect, test } from 'vitest';
import { type Admit, RateLimits } from './rate-limit.ts';

function admitted(admit: Admit, method: string, tries: number, now = 0) {
  return Array.from({ length: tries }, () => admit(method, now)).filter((refusal) => !refusal).length;
}

test('a namespace allows a burst of 2,000 and then 200 a second, and spares the others', () => {
  const admit = new RateLimits(undefined).forClient();
  expect(admitted(admit, 'routines.list', 5000)).toBe(2000);
  expect(admit('routines.get', 0)?.code).toBe('rate_limited');
  expect(admitted(admit, 'routines.list', 5000, 1000)).toBe(200);
  expect(admitted(admit, 'bots.list', 10, 1000)).toBe(10);
});

test('a quiet client is served during a flood, but connecting again and again is limited too', () => {
  const limits = new RateLimits(undefined);
  admitted(limits.forClient(), 'routines.list', 5000);
  const newcomers = Array.from({ length: 1000 }, () => admitted(limits.forClient(), 'routines.list', 1));
  expect(newcomers).toEqual([...Array(200).fill(1), ...Array(800).fill(0)]);
});

test('made-up namespaces share one bucket', () => {
  const admit = new RateLimits(undefined).forClient();
  const refusals = Array.from({ length: 2001 }, (_, index) => admit(`made${index}.up`, 0));
  expect(refusals.filter(Boolean)).toHaveLength(1);
});

test('ROUTINES_RATE_LIMIT sets the rate, lifts it, or is refused by name', () => {
  expect(admitted(new RateLimits(' 0 ').forClient(), 'routines.list', 5000)).toBe(5000);
  expect(admitted(new RateLimits('10').forClient(), 'routines.list', 5000)).toBe(100);
  expect(() => new RateLimits('fast')).toThrow(/ROUTINES_RATE_LIMIT is "fast"/);
});
