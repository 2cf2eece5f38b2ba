import type { Bot } from '../../src-shared/bot.ts';
import type { Routine } from '../../src-shared/routine.ts';
import type { OpenRun, SkipReason } from '../../src-shared/run.ts';
import type { Settings } from '../../src-shared/settings.ts';
import { durationInWords, MINUTE } from '../host/durations.ts';

export interface Skip {
  status: 'skipped';
  reason: SkipReason;
  detail: string;
}

export type Admission = Skip | { status: 'queued'; detail: string } | { status: 'admitted' };

export interface Situation {
  run: Pick<OpenRun, 'trigger' | 'scheduledFor' | 'scheduledForLocal'>;
  routine: Pick<Routine, 'overlap' | 'skipDates' | 'maxLateMinutes'>;
  bot: Pick<Bot, 'name' | 'paused'>;
  pausedUntil: Settings['pausedUntil'];
  /** The routine's open runs that are older than this one. */
  ahead: Pick<OpenRun, 'status'>[];
  now: number;
}

type Policy = (situation: Situation) => Admission | undefined;

export function skip(reason: SkipReason, detail: string): Skip {
  return { status: 'skipped', reason, detail };
}

export function isPausedAt(pausedUntil: Settings['pausedUntil'], time: number): boolean {
  return pausedUntil !== null && (pausedUntil === 'resumed' || time < Date.parse(pausedUntil));
}

export const ALL_PAUSED = skip('all_paused', 'Everything was paused.');

export function tooLate(
  { maxLateMinutes }: Situation['routine'],
  scheduledFor: string,
  now: number,
): Skip | undefined {
  const late = now - Date.parse(scheduledFor);
  if (maxLateMinutes === null || late <= maxLateMinutes * MINUTE) return undefined;
  return skip(
    'too_late',
    `It was ${durationInWords(late)} late, and may be at most ${durationInWords(maxLateMinutes * MINUTE)} late.`,
  );
}

const botPaused: Policy = ({ bot }) => (bot.paused ? skip('paused', `${bot.name} was paused.`) : undefined);

const allPaused: Policy = ({ run, pausedUntil }) =>
  run.trigger !== 'manual' && isPausedAt(pausedUntil, Date.parse(run.scheduledFor)) ? ALL_PAUSED : undefined;

const skippedDate: Policy = ({ run, routine }) => {
  const date = run.scheduledForLocal.slice(0, 10);
  return run.trigger !== 'manual' && routine.skipDates.includes(date)
    ? skip('skip_date', `${date} is one of its dates to skip.`)
    : undefined;
};

/** Only a catch-up can be too late: waiting in the app's own queue is never a miss. */
const lateCatchUp: Policy = ({ run, routine, now }) =>
  run.trigger === 'catch_up' ? tooLate(routine, run.scheduledFor, now) : undefined;

const overlapping: Policy = ({ routine, ahead }) => {
  if (ahead.length === 0) return undefined;
  if (ahead.some(({ status }) => status === 'queued'))
    return skip('overlap', 'The previous run had not ended, and another was already queued.');
  return routine.overlap === 'queue'
    ? { status: 'queued', detail: 'Waiting for the previous run to end.' }
    : skip('overlap', 'The previous run had not ended.');
};

/** In the order they are asked. Budget and gate follow, once a run is admitted. */
const POLICIES = [botPaused, allPaused, skippedDate, lateCatchUp, overlapping];

export function admit(situation: Situation): Admission {
  for (const policy of POLICIES) {
    const objection = policy(situation);
    if (objection) return objection;
  }
  return { status: 'admitted' };
}
