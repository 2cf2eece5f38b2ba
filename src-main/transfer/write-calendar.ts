import { stripVTControlCharacters } from 'node:util';
import { ICalCalendar, ICalEventTransparency } from 'ical-generator';
import { CALENDAR_LIMITS } from '../../src-shared/transfer.ts';
import { DAY } from '../host/durations.ts';
import { counted } from '../host/text.ts';
import { isPausedAt } from '../runs/admission.ts';
import { formatLocal, instantInWords } from '../schedule/instants.ts';
import { describeSchedule } from '../schedule/words.ts';
import type { StoredRoutine } from '../store/shapes.ts';
import { nameWithoutSecret } from '../routines/default-name.ts';
import { isOn, stateOf, timetableOf } from '../routines/routine-state.ts';
import { nextOf } from '../schedule/place.ts';
import type { Stored } from '../store/store.ts';

/** iCalendar allows no control characters in text, and direction overrides would reorder what a calendar shows. */
function calendarText(text: string): string {
  return stripVTControlCharacters(text)
    .replaceAll(/[\p{Cc}\u202A-\u202E\u2066-\u2069]/gu, '')
    .toWellFormed();
}

/** The times up to `end` at which the routine is to run. A pause or a skipped day is passed over in one step. */
function* comingTimes(stored: Stored, routine: StoredRoutine, end: number): Generator<number, undefined> {
  const { pausedUntil } = stored.settings();
  const zone = stored.zones.get(routine.timeZone);
  const state = stateOf(stored, routine);
  const timetable = timetableOf(stored, routine, state);
  let time = state.skipNext ? timetable.next(nextOf(state)) : nextOf(state);
  while (time !== undefined && time <= end) {
    const date = formatLocal(time, zone).slice(0, 10);
    let after = time;
    if (isPausedAt(pausedUntil, time))
      after = pausedUntil === 'resumed' ? end : Date.parse(pausedUntil ?? '') - 1;
    else if (routine.skipDates.includes(date))
      after = Math.max(time, zone.instantOf(Date.parse(date) + DAY) - 1);
    else yield time;
    time = timetable.next(after);
  }
}

interface Listed {
  routine: StoredRoutine;
  times: number[];
  /** The first time that there was no room for. */
  cutAt: number | undefined;
}

/** Each routine takes one time in turn, so that a dense one cannot crowd out the others. */
function shareOut(stored: Stored, routines: StoredRoutine[], end: number): Listed[] {
  const all = routines.map((routine) => {
    const coming = comingTimes(stored, routine, end);
    return { routine, coming, times: [] as number[], cutAt: coming.next().value };
  });
  let room: number = CALENDAR_LIMITS.times;
  let open = all;
  for (let round = 0; round < CALENDAR_LIMITS.timesPerRoutine && room > 0; round++) {
    open = open.filter(({ cutAt }) => cutAt !== undefined);
    for (const listed of open.slice(0, room)) {
      listed.times.push(listed.cutAt ?? 0);
      listed.cutAt = listed.coming.next().value;
      room--;
    }
  }
  return all;
}

/** One event for each time, in UTC: a recurrence rule could not follow the rules for clock changes and short months. */
export function writeCalendar(stored: Stored, days: number): { text: string; leftOut: string[] } {
  const { zones } = stored;
  const stamp = new Date(stored.now());
  const inUse = stored.routines.all().filter(({ archived }) => !archived);
  const running = inUse.filter(
    (routine) => isOn(routine, stateOf(stored, routine)) && !stored.bots.get(routine.botId)?.paused,
  );
  const resting = inUse.length - running.length;
  const leftOut = resting > 0 ? [`${counted(resting, 'routine')} turned off, or of a paused bot.`] : [];
  if (isPausedAt(stored.settings().pausedUntil, stored.now()))
    leftOut.push('The times while everything is paused.');

  const calendar = new ICalCalendar({ name: 'Routines', prodId: '//Routines//Routines//EN' });
  for (const { routine, times, cutAt } of shareOut(stored, running, stored.now() + days * DAY)) {
    const { id, botId, schedule, timeZone } = routine;
    const kind = stored.bots.get(botId)?.runtime.kind ?? 'shell';
    const name = nameWithoutSecret(routine, kind);
    const description = calendarText(`${describeSchedule(schedule)} (${timeZone})`);
    const summary = calendarText(name) || 'Routine';
    for (const time of times) {
      calendar.createEvent({
        // The same at every export, so that a calendar that is given it again does not list it twice.
        id: `${id}-${time}@routines`,
        start: new Date(time),
        stamp,
        summary,
        description,
        transparency: ICalEventTransparency.TRANSPARENT,
      });
    }
    if (cutAt !== undefined) {
      const from = instantInWords(cutAt, zones.get(timeZone));
      leftOut.push(
        `The times of “${name}” from ${from} on: there was room for ${times.length.toLocaleString('en')}.`,
      );
    }
  }
  return { text: `${calendar.toString()}\r\n`, leftOut };
}
