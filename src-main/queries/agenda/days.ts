import { type AgendaBand, type AgendaDay, MOST_SINGLE_TIMES } from '../../../src-shared/overview.ts';
import { DAY, HOUR, MINUTE } from '../../host/durations.ts';
import { wallOf, type Zone } from '../../schedule/zone.ts';
import type { SqlReader } from '../../store/database.ts';
import type { Stored } from '../../store/store.ts';
import { firstRunsByDay, type Past, pastOf, summedMarks, withRunId } from './past.ts';
import {
  comingMarks,
  entryOf,
  goneTimeline,
  type Mark,
  type Span,
  type Timeline,
  timelinesOf,
} from './timelines.ts';

export interface Layout {
  zone: Zone;
  perHour: number;
  bands: number;
}

interface Single {
  timeline: Timeline;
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

function bandOf(sql: SqlReader, timeline: Timeline, given: Mark[], zone: Zone): AgendaBand {
  const marks = given.toSorted((a, b) => a.at - b.at);
  const counts: AgendaBand['counts'] = {};
  for (const { status, count = 1 } of marks) counts[status] = (counts[status] ?? 0) + count;
  const hoursOf = (some: Mark[]): number[] => [...new Set(some.map(({ at }) => hourOf(wallOf(at, zone))))];
  const failed = marks.filter(hasFailed);
  const lead = failed.at(-1) ?? marks.findLast((mark) => mark.row);
  const runId = lead && withRunId(sql, lead).runId;
  return { ...timeline.subject(), counts, hours: hoursOf(marks), failedHours: hoursOf(failed), runId };
}

function byHour(sql: SqlReader, singles: Single[], { zone, perHour }: Layout): AgendaDay['hours'] {
  const byTime = (a: Single, b: Single): number => a.mark.at - b.mark.at;
  return [...Map.groupBy(singles.sort(byTime), ({ mark }) => hourOf(wallOf(mark.at, zone)))].map(
    ([hour, all]) => {
      const kept = failuresFirst(all, ({ mark }) => hasFailed(mark), perHour).sort(byTime);
      return {
        hour,
        entries: kept.map(({ timeline, mark }) => entryOf(timeline, withRunId(sql, mark))),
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

function dayOf(stored: Stored, live: Timeline[], { midnight, span, past }: Day, layout: Layout): AgendaDay {
  const { zone } = layout;
  const { sql } = stored;
  const gone = [...past.actionNames].filter(([id]) => !stored.actions.count('id = ?', id));
  const pastMarks = (timeline: Timeline): Mark[] => past.marks.get(timeline.id) ?? [];

  const singles: Single[] = [];
  const dense: Timeline[] = [];
  for (const timeline of [...live, ...gone.map(([id, name]) => goneTimeline(id, name))]) {
    const marks = [...pastMarks(timeline), ...comingMarks(timeline, span, MOST_SINGLE_TIMES + 1)];
    if (past.dense.has(timeline.id) || marks.length > MOST_SINGLE_TIMES) dense.push(timeline);
    else for (const mark of marks) singles.push({ timeline, mark });
  }

  // Only the bands that are sent are counted in full.
  const failed = (timeline: Timeline): boolean =>
    past.dense.get(timeline.id) || pastMarks(timeline).some(hasFailed);
  const kept = new Set(failuresFirst(dense, failed, layout.bands));
  const bands = dense
    .filter((timeline) => kept.has(timeline))
    .map((timeline) => {
      const summed = past.dense.has(timeline.id) ? summedMarks(sql, timeline.id, span) : [];
      return bandOf(sql, timeline, [...summed, ...pastMarks(timeline), ...comingMarks(timeline, span)], zone);
    });
  return {
    date: new Date(midnight).toISOString().slice(0, 10),
    hours: byHour(sql, singles, layout),
    bands,
    moreBands: dense.length - bands.length,
    clockChange: clockChangeIn(span, zone),
    incomplete: past.incomplete,
  };
}

export function agendaDays(stored: Stored, from: string, days: number, layout: Layout): AgendaDay[] {
  const timelines = timelinesOf(stored);
  const spanOf = (midnight: number, length: number): Span => ({
    from: layout.zone.instantOf(midnight),
    to: layout.zone.instantOf(midnight + length * DAY),
  });
  const ids = stored.routines.all().map(({ id }) => id);
  const firstRunsOn = firstRunsByDay(stored.sql, ids, spanOf(Date.parse(from), days));
  return Array.from({ length: days }, (_, index) => {
    const midnight = Date.parse(from) + index * DAY;
    const span = spanOf(midnight, 1);
    const past = pastOf(stored.sql, span, firstRunsOn(span));
    return dayOf(stored, timelines, { midnight, span, past }, layout);
  });
}
