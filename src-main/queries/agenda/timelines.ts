import type { AgendaEntry, MarkStatus } from '../../../src-shared/overview.ts';
import type { SkipReason } from '../../../src-shared/run.ts';
import { timetableOf } from '../../routines/routine-state.ts';
import { isPausedAt } from '../../runs/admission.ts';
import { formatInstant } from '../../schedule/instants.ts';
import { localDate, nextOf } from '../../schedule/place.ts';
import type { Timetable } from '../../schedule/timetable.ts';
import type { RoutineState, StoredAction, StoredRoutine } from '../../store/shapes.ts';
import type { Stored } from '../../store/store.ts';
import { actionInWords } from '../../triggers/action-words.ts';
import { repeatsOf } from '../../triggers/actions.ts';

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
  /** Of a run, in place of its id. */
  row?: number | undefined;
  skip?: SkipReason | undefined;
  count?: number;
}

/** A routine or a deferred action, as a line of times. */
export interface Timeline {
  id: string;
  subject(): Pick<AgendaEntry, 'name' | 'routineId' | 'eventId'>;
  /** Its first time at or after `from` that has no record yet, or Infinity. */
  timeFrom(from: number): number;
  skipAt(time: number): SkipReason | undefined;
}

function timesFrom(next: number, later: () => Timetable): Timeline['timeFrom'] {
  let timetable: Timetable | undefined;
  return (from) => (from <= next ? next : ((timetable ??= later()).next(from - 1) ?? Infinity));
}

/** Foresees the scheduler's checks in its own order. Overlap, budgets and gates cannot be known ahead. */
function routineTimeline(stored: Stored, routine: StoredRoutine, state: RoutineState): Timeline {
  const { zones } = stored;
  const { id, name, botId, skipDates, timeZone } = routine;
  const next = nextOf(state);
  const paused = stored.bots.get(botId)?.paused;
  const { pausedUntil } = stored.settings();
  return {
    id,
    subject: () => ({ name, routineId: id }),
    timeFrom: timesFrom(next, () => timetableOf(stored, routine, state)),
    skipAt(time) {
      if (state.skipNext && time === next) return 'skip_next';
      if (paused) return 'paused';
      if (isPausedAt(pausedUntil, time)) return 'all_paused';
      if (skipDates.length > 0 && skipDates.includes(localDate(time, zones.get(timeZone))))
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

function actionTimeline(stored: Stored, action: StoredAction): Timeline {
  const { pausedUntil } = stored.settings();
  const paused = stored.bots.get(String(action.params.botId))?.paused;
  return {
    id: action.id,
    subject: () => ({ name: actionName(action, actionInWords(stored, action)), eventId: action.id }),
    timeFrom: timesFrom(nextOf(action), () => repeatsOf(stored, action)),
    skipAt(time) {
      if (action.action !== 'messages.send' && action.action !== 'routines.runNow') return undefined;
      if (paused) return 'paused';
      return isPausedAt(pausedUntil, time) ? 'all_paused' : undefined;
    },
  };
}

export function timelinesOf(stored: Stored): Timeline[] {
  return [
    ...stored.routineStates.where('true ORDER BY id').flatMap((state) => {
      const routine = stored.routines.get(state.id);
      return routine ? [routineTimeline(stored, routine, state)] : [];
    }),
    ...stored.actions.where('true ORDER BY id').map((action) => actionTimeline(stored, action)),
  ];
}

/** A one-shot action that has fired, or one that was deleted, has only its past. */
export function goneTimeline(eventId: string, name: string): Timeline {
  return {
    id: eventId,
    subject: () => ({ name, eventId }),
    timeFrom: () => Infinity,
    skipAt: () => undefined,
  };
}

export function comingMarks(timeline: Timeline, { from, to }: Span, most = Infinity): Mark[] {
  const marks: Mark[] = [];
  for (let at = timeline.timeFrom(from); at < to && marks.length < most; at = timeline.timeFrom(at + 1)) {
    const skip = timeline.skipAt(at);
    marks.push({ at, status: skip ? 'will_skip' : 'coming', skip });
  }
  return marks;
}

export function entryOf(timeline: Timeline, { at, status, runId, skip }: Mark): AgendaEntry {
  return { ...timeline.subject(), at: formatInstant(at), status, runId, skip };
}
