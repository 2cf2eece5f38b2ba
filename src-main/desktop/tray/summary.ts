import type { Notice, Place } from '../../../src-shared/notice.ts';
import type { Routine } from '../../../src-shared/routine.ts';
import { shorten } from '../shorten.ts';

export type TrayState = 'idle' | 'running' | 'needs-you' | 'failed';

const LINES_PER_SECTION = 5;
const RUN_NOW_CHOICES = 20;
const NAME_CHARS = 48;

/** The little that the tray keeps of each routine. */
export type Glance = Pick<Routine, 'id' | 'name' | 'enabled' | 'timeZone' | 'nextRunAtLocal'> & {
  nextAt: number;
  openRun: { id: string; running: boolean } | undefined;
  failure: { id: string; at: number } | undefined;
};

export interface TrayFacts {
  routines: Map<string, Glance>;
  notices: Map<string, Notice>;
  storageFault: string | null;
  timeZone: string;
  /** When the owner last looked at the window. */
  seenAt: number;
}

export interface TrayLine {
  label: string;
  place: Place;
}

export interface TraySummary {
  state: TrayState;
  busy: boolean;
  tooltip: string;
  sections: { title: string; lines: TrayLine[] }[];
  runNow: { id: string; label: string }[];
  moreToRun: boolean;
}

export function glanceAt(routine: Routine): Glance {
  const { id, name, enabled, timeZone, nextRunAt, nextRunAtLocal, openRun, lastRun } = routine;
  return {
    id,
    name,
    enabled,
    timeZone,
    nextRunAtLocal,
    nextAt: nextRunAt ? Date.parse(nextRunAt) : Number.MAX_SAFE_INTEGER,
    openRun: openRun ? { id: openRun.id, running: openRun.status === 'running' } : undefined,
    failure: lastRun?.status === 'failed' ? { id: lastRun.id, at: Date.parse(lastRun.endedAt) } : undefined,
  };
}

function oneLine(text: string): string {
  return shorten(text.replaceAll(/\s+/g, ' '), NAME_CHARS);
}

function lineFor({ id, name }: Glance, runId?: string, suffix = ''): TrayLine {
  return {
    label: oneLine(name) + suffix,
    place: { view: 'routine', routineId: id, ...(runId && { runId }) },
  };
}

function section<Item>(
  title: string,
  items: Item[],
  line: (item: Item) => TrayLine,
): TraySummary['sections'] {
  if (items.length === 0) return [];
  const lines = items.slice(0, LINES_PER_SECTION).map(line);
  const more = items.length - lines.length;
  if (more > 0) lines.push({ label: `and ${more} more`, place: { view: 'home' } });
  return [{ title, lines }];
}

/** Never "today" or "in 5 minutes": those go stale, and would need a timer to keep them true. */
function nextTime({ nextRunAtLocal, timeZone }: Glance, ownZone: string, locale?: string): string {
  // The core's wall time is printed as it stands, since the runtime's own zone rules may be out of date.
  const wall = new Date(`${nextRunAtLocal?.slice(0, 16)}Z`).toLocaleString(locale, {
    timeZone: 'UTC',
    weekday: 'short',
    day: 'numeric',
    month: 'short',
    hour: 'numeric',
    minute: '2-digit',
  });
  return timeZone === ownZone ? wall : `${wall} (${timeZone.split('/').at(-1)?.replaceAll('_', ' ')})`;
}

export function summarize(facts: TrayFacts, locale?: string): TraySummary {
  const soonest = [...facts.routines.values()].sort((one, other) => one.nextAt - other.nextAt);
  const coming = soonest.filter(({ nextRunAtLocal }) => nextRunAtLocal).slice(0, LINES_PER_SECTION);
  const running = soonest.filter(({ openRun }) => openRun?.running);
  const isNews = ({ failure }: Glance): boolean => failure !== undefined && failure.at > facts.seenAt;
  const failed = soonest.filter((routine) => isNews(routine) || (routine.failure && routine.enabled));
  const needs: Pick<Notice, 'summary' | 'place'>[] = [
    ...(facts.storageFault ? [{ summary: 'Nothing can be saved' }] : []),
    ...facts.notices.values(),
  ];

  const sections = [
    ...section('Needs you', needs, ({ summary, place }) => ({
      label: oneLine(summary),
      place: place ?? { view: 'home' },
    })),
    ...section('Running', running, (routine) => lineFor(routine, routine.openRun?.id)),
    ...section('Failed', failed, (routine) => lineFor(routine, routine.failure?.id)),
    ...section('Next', coming, (routine) =>
      lineFor(routine, undefined, ` — ${nextTime(routine, facts.timeZone, locale)}`),
    ),
  ];
  if (coming.length === 0) sections.push({ title: 'Nothing is scheduled', lines: [] });

  const busy = running.length > 0;
  let state: TrayState = 'idle';
  if (needs.length > 0) state = 'needs-you';
  else if (busy) state = 'running';
  else if (failed.some(isNews)) state = 'failed';

  const headlines = sections.map(({ title, lines: [first] }) => (first ? `${title}: ${first.label}` : title));
  return {
    state,
    busy,
    tooltip: ['Routines', ...headlines].join('\n'),
    sections,
    runNow: soonest
      .slice(0, RUN_NOW_CHOICES)
      .map(({ id, name }) => ({ id, label: oneLine(name) }))
      .sort((one, other) => one.label.localeCompare(other.label, locale)),
    moreToRun: soonest.length > RUN_NOW_CHOICES,
  };
}
