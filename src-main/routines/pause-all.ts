import { isOpen } from '../../src-shared/ended.ts';
import { Refusal } from '../../src-shared/errors.ts';
import type { Context } from '../context.ts';
import { formatInstant, instantInWords, parseInstant } from '../schedule/instants.ts';
import { ALL_PAUSED, isPausedAt } from '../runs/admission.ts';
import { withdrawRun } from './runs.ts';

export function pauseAll(context: Context, until: string | undefined): void {
  const { live, zones, clock } = context;
  const end = until === undefined ? Infinity : parseInstant(until, zones.computer(), 'until');
  if (end <= clock.now()) {
    throw new Refusal(
      'invalid_params',
      `That time has passed: it is now ${instantInWords(clock.now(), zones.computer())}. Give a later one.`,
      'until',
    );
  }
  live.settings.set({
    ...live.settings.get(),
    pausedUntil: end === Infinity ? 'resumed' : formatInstant(end),
  });
  for (const run of live.runs.all().filter(isOpen)) {
    if (run.status !== 'running' && run.trigger !== 'manual') withdrawRun(context, run, ALL_PAUSED);
  }
}

export function resumeAll({ live }: Context): void {
  live.settings.set({ ...live.settings.get(), pausedUntil: null });
}

/** After the due times are dealt with, since those that fell inside the pause are still skipped by it. */
export function endExpiredPause(context: Context): void {
  const { pausedUntil } = context.live.settings.get();
  if (pausedUntil !== null && !isPausedAt(pausedUntil, context.clock.now())) resumeAll(context);
}
