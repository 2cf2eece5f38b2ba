import { afterAll, expect, test } from 'vitest';
import { DAY, startWorld } from '../support/world.ts';
import { Simulation } from './simulation.ts';

/** One seed is one simulated year. `SEED=7` repeats a failure; `SIMULATED_YEARS=1000` is the long run. */
const YEARS = Number(process.env.SIMULATED_YEARS ?? 12);
const seeds = process.env.SEED
  ? [Number(process.env.SEED)]
  : Array.from({ length: YEARS }, (_, index) => index + 1);
const totals: Record<string, number> = {};

test.each(seeds)('every due time of a random year is accounted for exactly once: SEED=%i', async (seed) => {
  const world = await startWorld('2026-01-01T00:00:00Z');
  const simulation = new Simulation(world, seed);
  await simulation.runUntil(world.clock.wall + 365 * DAY);

  const { dueTimes, turns } = simulation.auditor;
  expect(dueTimes).toBeGreaterThan(0);
  const figures = { years: 1, ...simulation.counts, dueTimes, turns: turns.size, commits: world.writes };
  for (const [name, count] of Object.entries(figures)) totals[name] = (totals[name] ?? 0) + count;
});

afterAll(() => {
  if (process.env.SIMULATED_YEARS) console.info(totals);
});
