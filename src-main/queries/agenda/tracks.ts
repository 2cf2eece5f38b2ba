import type { AgendaEntry, MarkStatus } from '../../../src-shared/overview.ts';
import type { SkipReason } from '../../../src-shared/run.ts';
import type { Context } from '../../context.ts';
import { actionInWords } from '../../triggers/deferred/present.ts';
import { repeatsOf } from '../../triggers/deferred/timing.ts';
import { isPausedAt } from '../../runs/admission.ts';
import { nextOf } from '../../routines/cursor.ts';
import { timetableOf } from '../../routines/next-time.ts';
import { formatInstant, formatLocal } from '../../schedule/instants.ts';
import type { Timetable } from '../../schedule/timetable.ts';
import type { StoredAction, StoredRoutine } from '../../store/state.ts';

/** From `from`, up to but not including `to`. */
export interface Span {
  from: number;
  to: number;
}

/** One time on the agenda, or `count` past ones that are alike and close together. */
export interface Mark {
  at: number;
  status: MarkStatus;
  runId?: string | undefined;
  /** Of a filed run, in place of its id. */
  row?: number | undefined;
  skip?: SkipReason | undefined;
  count?: number;
}

/** A routine or a deferred action, as a line of times. */
export interface Track {
  id: string;
  subject(): Pick<AgendaEntry, 'name' | 'routineId' | 'eventId'>;
  /** Its first time at or after `from` that has no record yet, or Infinity. */
  timeFrom(from: number): number;
  skipAt(time: number): SkipReason | undefined;
}

function timesFrom(next: number, later: () => Timetable): Track['timeFrom'] {
  let timetable: Timetable | undefined;
  return (from) => (from <= next ? next : ((timetable ??= later()).next(from - 1) ?? Infinity));
}

/** Foresees the scheduler's checks in its own order. Overlap, budgets and gates cannot be known ahead. */
function routineTrack(context: Context, routine: StoredRoutine): Track {
  const { live, zones } = context;
  const { id, name, botId, skipNext, skipDates, timeZone } = routine;
  const next = nextOf(routine);
  const paused = live.bots.get(botId)?.paused;
  const { pausedUntil } = live.settings.get();
  return {
    id,
    subject: () => ({ name, routineId: id }),
    timeFrom: timesFrom(next, () => timetableOf(context, routine)),
    skipAt(time) {
      if (skipNext && time === next) return 'skip_next';
      if (paused) return 'paused';
      if (isPausedAt(pausedUntil, time)) return 'all_paused';
      if (skipDates.length > 0 && skipDates.includes(formatLocal(time, zones.get(timeZone)).slice(0, 10)))
        return 'skip_date';
      return undefined;
    },
  };
}

/** In a calendar's little room, a notification goes by what it says. */
export function actionName(
  { action, params }: Pick<StoredAction, 'action' | 'params'>,
  words: string,
): string {
  return action === 'notifications.send' ? String(params.summary) : words;
}

function actionTrack(context: Context, action: StoredAction): Track {
  const { live } = context;
  const { pausedUntil } = live.settings.get();
  const paused = live.bots.get(String(action.params.botId))?.paused;
  return {
    id: action.id,
    subject: () => ({ name: actionName(action, actionInWords(context, action)), eventId: action.id }),
    timeFrom: timesFrom(nextOf(action), () => repeatsOf(context, action)),
    skipAt(time) {
      if (action.action !== 'messages.send') return undefined;
      if (paused) return 'paused';
      return isPausedAt(pausedUntil, time) ? 'all_paused' : undefined;
    },
  };
}

export function tracksOf(context: Context): Track[] {
  return [
    ...context.live.routines.all().map((routine) => routineTrack(context, routine)),
    ...context.live.actions.all().map((action) => actionTrack(context, action)),
  ];
}

/** A one-shot action that has fired, or one that was deleted, has only its past. */
export function goneTrack(eventId: string, name: string): Track {
  return {
    id: eventId,
    subject: () => ({ name, eventId }),
    timeFrom: () => Infinity,
    skipAt: () => undefined,
  };
}

export function comingMarks(track: Track, { from, to }: Span, most = Infinity): Mark[] {
  const marks: Mark[] = [];
  for (let at = track.timeFrom(from); at < to && marks.length < most; at = track.timeFrom(at + 1)) {
    const skip = track.skipAt(at);
    marks.push({ at, status: skip ? 'will_skip' : 'coming', skip });
  }
  return marks;
}

export function entryOf(track: Track, { at, status, runId, skip }: Mark): AgendaEntry {
  return { ...track.subject(), at: formatInstant(at), status, runId, skip };
}
