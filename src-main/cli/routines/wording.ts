import type { Routine } from '../../../src-shared/routine.ts';
import type { Run } from '../../../src-shared/run.ts';
import { asLine } from '../terminal/safe-text.ts';
import type { Tone } from '../terminal/table.ts';
import { fromNow, span, wallTime } from '../terminal/times.ts';

interface Work {
  status: Run['status'] | 'pending' | 'dead';
  reason?: string;
  startedAt?: string;
  endedAt?: string;
}

const TONES: Partial<Record<Work['status'], Tone>> = {
  done: 'green',
  failed: 'red',
  dead: 'red',
  skipped: 'dim',
  cancelled: 'dim',
};

/** `done`, or `failed (timeout)`, for a run, a message or a fired action. */
export function outcome({ status, reason }: Work): { text: string; tone: Tone } {
  return { text: reason ? `${status} (${reason})` : status, tone: TONES[status] ?? 'yellow' };
}

export function took({ startedAt, endedAt }: Work): string {
  return startedAt && endedAt ? span(Date.parse(endedAt) - Date.parse(startedAt)) : '';
}

/** `failed (error) after 2s: It exited with 3.` */
export function outcomeInFull(work: Work & { detail?: string }): string {
  const length = took(work);
  return `${outcome(work).text}${length && ` after ${length}`}${work.detail ? `: ${work.detail}` : ''}`;
}

export function whyNoNextRun(routine: Routine): string {
  if (routine.archived) return 'archived';
  return routine.enabled ? 'never' : 'off';
}

export function nextRun(routine: Routine): string {
  const next = routine.nextRunAtLocal;
  return next ? `${wallTime(next)} (${fromNow(next, Date.now())})` : whyNoNextRun(routine);
}

/** Says what was understood, so that a misread phrase is seen at once. */
export function confirmation(verb: string, routine: Routine): string {
  const next = routine.nextRunAt
    ? `Next run: ${nextRun(routine)}`
    : 'It is off, and will not run on its own.';
  return [`${verb} "${routine.name}" (${routine.id}).`, `${routine.words}, ${routine.timeZone} time.`, next]
    .map(asLine)
    .join('\n');
}
