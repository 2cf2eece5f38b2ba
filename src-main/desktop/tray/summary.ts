import type { PermissionRequest } from '../../../src-shared/agent.ts';
import type { Notice, Place } from '../../../src-shared/notice.ts';
import type { Routine } from '../../../src-shared/routine.ts';
import type { Settings } from '../../../src-shared/settings.ts';
import { shorten } from '../../host/text.ts';
import { wallAt, wallInWords, type ZoneOffsets } from './times.ts';

export type TrayState = 'idle' | 'running' | 'needs-you' | 'failed' | 'paused';

const LINES_PER_SECTION = 5;
const RUN_NOW_CHOICES = 20;
const NAME_CHARS = 48;

/** The little that the tray keeps of each routine. */
export type TrayRoutine = Pick<Routine, 'id' | 'name' | 'timeZone' | 'nextRunAtLocal'> & {
  nextAt: number;
  openRun: { id: string; running: boolean } | undefined;
  /** `at` is when it last went wrong. */
  trouble: { words: string; runId: string | undefined; at: number } | undefined;
};

export interface TrayFacts {
  routines: Map<string, TrayRoutine>;
  notices: Map<string, Notice>;
  requests: Map<string, PermissionRequest>;
  pausedUntil: Settings['pausedUntil'];
  storageFault: string | null;
  zone: ZoneOffsets;
}

export interface TrayLine {
  label: string;
  place: Place;
}

export interface TraySummary {
  state: TrayState;
  paused: boolean;
  tooltip: string;
  sections: { title: string; lines: TrayLine[] }[];
  runNow: { id: string; label: string }[];
  moreToRun: boolean;
}

export function toTrayRoutine(routine: Routine): TrayRoutine {
  const { id, name, timeZone, nextRunAt, nextRunAtLocal, openRun, lastRun, standing } = routine;
  const { needsYou, words, runId, since = '' } = standing;
  const at = Date.parse(lastRun?.status === 'failed' ? lastRun.endedAt : since);
  return {
    id,
    name,
    timeZone,
    nextRunAtLocal,
    nextAt: nextRunAt ? Date.parse(nextRunAt) : Number.MAX_SAFE_INTEGER,
    openRun: openRun ? { id: openRun.id, running: openRun.status === 'running' } : undefined,
    trouble: needsYou ? { words, runId, at } : undefined,
  };
}

function oneLine(text: string): string {
  return shorten(text.replaceAll(/\s+/g, ' '), NAME_CHARS);
}

function lineFor({ id, name }: TrayRoutine, runId?: string, suffix = ''): TrayLine {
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

function nextTime({ nextRunAtLocal, timeZone }: TrayRoutine, ownZone: string): string {
  const wall = wallInWords(nextRunAtLocal ?? '');
  return timeZone === ownZone ? wall : `${wall} (${timeZone.split('/').at(-1)?.replaceAll('_', ' ')})`;
}

/** Requests come first, since each is denied at a deadline. */
function needsOf({
  requests,
  routines,
  storageFault,
  notices,
}: TrayFacts): Pick<Notice, 'summary' | 'place'>[] {
  const asked = [...requests.values()].map(({ botId, routineId = '', title }) => ({
    summary: [routines.get(routineId)?.name, title].filter(Boolean).join(': '),
    place: { view: 'bot', botId } as const,
  }));
  const told = [...notices.values()].filter(({ ofStanding }) => !ofStanding);
  return [...asked, ...(storageFault ? [{ summary: storageFault }] : []), ...told];
}

function pauseOf({ pausedUntil, zone }: TrayFacts): { endsAt: number; title: string } | undefined {
  if (pausedUntil === null) return undefined;
  if (pausedUntil === 'resumed') return { endsAt: Infinity, title: 'Paused until you resume' };
  const endsAt = Date.parse(pausedUntil);
  return { endsAt, title: `Paused until ${wallInWords(wallAt(endsAt, zone))}` };
}

/** `seenAt` is when the owner last looked at the window. */
export function summarize(facts: TrayFacts, seenAt: number): TraySummary {
  const pause = pauseOf(facts);
  const soonest = [...facts.routines.values()].sort((one, other) => one.nextAt - other.nextAt);
  const coming = soonest
    .filter(({ nextRunAtLocal, nextAt }) => nextRunAtLocal && nextAt >= (pause?.endsAt ?? 0))
    .slice(0, LINES_PER_SECTION);
  const running = soonest.filter(({ openRun }) => openRun?.running);
  const troubled = soonest.filter(({ trouble }) => trouble);
  const needs = needsOf(facts);
  const needing = [
    ...needs.map(({ summary, place = { view: 'home' } }) => ({ label: oneLine(summary), place })),
    ...troubled.map((routine) => lineFor(routine, routine.trouble?.runId, ` — ${routine.trouble?.words}`)),
  ];

  const sections = [
    ...section('Needs you', needing, (line) => line),
    ...section('Running', running, (routine) => lineFor(routine, routine.openRun?.id)),
    ...(pause ? [{ title: pause.title, lines: [] }] : []),
    ...section('Next', coming, (routine) =>
      lineFor(routine, undefined, ` — ${nextTime(routine, facts.zone.timeZone)}`),
    ),
  ];
  if (coming.length === 0 && !pause) sections.push({ title: 'Nothing is scheduled', lines: [] });

  let state: TrayState = 'idle';
  if (needs.length > 0 || facts.notices.size > 0) state = 'needs-you';
  else if (running.length > 0) state = 'running';
  else if (troubled.some(({ trouble }) => trouble && trouble.at > seenAt)) state = 'failed';
  else if (pause) state = 'paused';

  const headlines = sections.map(({ title, lines: [first] }) => (first ? `${title}: ${first.label}` : title));
  return {
    state,
    paused: pause !== undefined,
    tooltip: ['Routines', ...headlines].join('\n'),
    sections,
    runNow: soonest
      .slice(0, RUN_NOW_CHOICES)
      .map(({ id, name }) => ({ id, label: oneLine(name) }))
      .sort((one, other) => one.label.localeCompare(other.label)),
    moreToRun: soonest.length > RUN_NOW_CHOICES,
  };
}
