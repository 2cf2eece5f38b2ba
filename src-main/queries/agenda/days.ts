import { type AgendaBand, type AgendaDay, MOST_SINGLE_TIMES } from '../../../src-shared/overview.ts';
import { DAY, HOUR, MINUTE } from '../../host/durations.ts';
import type { Context } from '../../context.ts';
import { wallOf, type Zone } from '../../schedule/zone.ts';
import type { History } from '../../store/history.ts';
import { firstRunsByDay } from './first-runs.ts';
import { type Past, pastOf, summedMarks, withRunId } from './past.ts';
import { comingMarks, entryOf, goneTrack, type Mark, type Span, type Track, tracksOf } from './tracks.ts';

export interface Layout {
  zone: Zone;
  perHour: number;
  bands: number;
}

interface Single {
  track: Track;
  mark: Mark;
}

interface Day {
  /** On the wall clock. */
  midnight: number;
  span: Span;
  past: Past;
}

function hourOf(wall: number): number {
  return Math.floor((((wall % DAY) + DAY) % DAY) / HOUR);
}

function hasFailed({ status }: Mark): boolean {
  return status === 'failed';
}

function failuresFirst<Item>(items: Item[], failed: (item: Item) => boolean, most: number): Item[] {
  return [...items.filter(failed), ...items.filter((item) => !failed(item))].slice(0, most);
}

function bandOf(history: History, track: Track, given: Mark[], zone: Zone): AgendaBand {
  const marks = given.toSorted((a, b) => a.at - b.at);
  const counts: AgendaBand['counts'] = {};
  for (const { status, count = 1 } of marks) counts[status] = (counts[status] ?? 0) + count;
  const hoursOf = (some: Mark[]): number[] => [...new Set(some.map(({ at }) => hourOf(wallOf(at, zone))))];
  const failed = marks.filter(hasFailed);
  const lead = failed.at(-1) ?? marks.findLast((mark) => mark.runId ?? mark.row);
  const runId = lead && withRunId(history, lead).runId;
  return { ...track.subject(), counts, hours: hoursOf(marks), failedHours: hoursOf(failed), runId };
}

function byHour(history: History, singles: Single[], { zone, perHour }: Layout): AgendaDay['hours'] {
  const byTime = (a: Single, b: Single): number => a.mark.at - b.mark.at;
  return [...Map.groupBy(singles.sort(byTime), ({ mark }) => hourOf(wallOf(mark.at, zone)))].map(
    ([hour, all]) => {
      const kept = failuresFirst(all, ({ mark }) => hasFailed(mark), perHour).sort(byTime);
      return {
        hour,
        entries: kept.map(({ track, mark }) => entryOf(track, withRunId(history, mark))),
        more: all.length - kept.length,
      };
    },
  );
}

function clockChangeIn({ from, to }: Span, zone: Zone): AgendaDay['clockChange'] {
  // A change at midnight belongs to the day that it shortens or lengthens.
  for (const { at, offset } of zone.changesBetween(from - 1, to)) {
    const before = zone.offsetAt(at - 1);
    if (offset !== before && at !== (offset > before ? to : from))
      return { hour: hourOf(at + Math.min(before, offset)), minutes: (offset - before) / MINUTE };
  }
  return undefined;
}

function dayOf(
  context: Context,
  history: History,
  live: Track[],
  { midnight, span, past }: Day,
  layout: Layout,
): AgendaDay {
  const { zone } = layout;
  const gone = [...past.actionNames].filter(([id]) => !context.live.actions.get(id));
  const pastMarks = (track: Track): Mark[] => past.marks.get(track.id) ?? [];

  const singles: Single[] = [];
  const dense: Track[] = [];
  for (const track of [...live, ...gone.map(([id, name]) => goneTrack(id, name))]) {
    const marks = [...pastMarks(track), ...comingMarks(track, span, MOST_SINGLE_TIMES + 1)];
    if (past.dense.has(track.id) || marks.length > MOST_SINGLE_TIMES) dense.push(track);
    else for (const mark of marks) singles.push({ track, mark });
  }

  // Only the bands that are sent are counted in full.
  const failed = (track: Track): boolean => past.dense.get(track.id) || pastMarks(track).some(hasFailed);
  const kept = new Set(failuresFirst(dense, failed, layout.bands));
  const bands = dense
    .filter((track) => kept.has(track))
    .map((track) => {
      const summed = past.dense.has(track.id) ? summedMarks(history, track.id, span) : [];
      return bandOf(history, track, [...summed, ...pastMarks(track), ...comingMarks(track, span)], zone);
    });
  return {
    date: new Date(midnight).toISOString().slice(0, 10),
    hours: byHour(history, singles, layout),
    bands,
    moreBands: dense.length - bands.length,
    clockChange: clockChangeIn(span, zone),
    incomplete: past.incomplete,
  };
}

export function agendaDays(
  context: Context,
  history: History,
  from: string,
  days: number,
  layout: Layout,
): AgendaDay[] {
  const tracks = tracksOf(context);
  const spanOf = (midnight: number, length: number): Span => ({
    from: layout.zone.instantOf(midnight),
    to: layout.zone.instantOf(midnight + length * DAY),
  });
  const ids = context.live.routines.all().map(({ id }) => id);
  const firstRunsOn = firstRunsByDay(history, ids, spanOf(Date.parse(from), days));
  return Array.from({ length: days }, (_, index) => {
    const midnight = Date.parse(from) + index * DAY;
    const span = spanOf(midnight, 1);
    const past = pastOf(context, history, span, firstRunsOn(span));
    return dayOf(context, history, tracks, { midnight, span, past }, layout);
  });
}
