import { isDeepStrictEqual } from 'node:util';
import { Refusal } from '../../src-shared/errors.ts';
import { LIMITS } from '../../src-shared/limits.ts';
import { routineDefaults } from '../../src-shared/routine-defaults.ts';
import type { RoutineDraft, RoutineFields } from '../../src-shared/routine.ts';
import { requireActiveBot } from '../bots/bots.ts';
import type { Context } from '../context.ts';
import { HEALTHY } from '../notices/health.ts';
import { formatInstant, instantInWords } from '../schedule/instants.ts';
import { settleSchedule } from '../schedule/timetable.ts';
import type { StoredRoutine } from '../store/state.ts';
import { instantsOf } from './date-range.ts';
import { countedFromNow } from './next-time.ts';
import { withdrawUnbegun } from './runs.ts';

/** A change to any of these counts from now. */
const TIMING = ['enabled', 'schedule', 'timeZone', 'startDate', 'endDate'] as const;

export function requireRoutine({ live }: Context, id: string): StoredRoutine {
  const routine = live.routines.get(id);
  if (!routine)
    throw new Refusal('not_found', `No routine has the id “${id}”. routines.list gives the ids.`, 'id');
  return routine;
}

export function requireActiveRoutine(context: Context, id: string): StoredRoutine {
  const routine = requireRoutine(context, id);
  if (routine.archived)
    throw new Refusal('conflict', `“${routine.name}” is archived. Restore it first.`, 'id');
  return routine;
}

function requireRoom({ live }: Context): void {
  if (live.routines.size < LIMITS.routines) return;
  if (live.routines.all().filter(({ archived }) => !archived).length < LIMITS.routines) return;
  throw new Refusal(
    'too_large',
    `There can be at most ${LIMITS.routines.toLocaleString('en')} routines. Archive one first.`,
  );
}

/** Gives the zone its proper spelling and the schedule its defaults. */
function settled<Fields extends RoutineFields>(context: Context, fields: Fields): Fields {
  const { startDate, endDate } = fields;
  if (startDate && endDate && endDate < startDate) {
    throw new Refusal(
      'invalid_params',
      `The end date is before the start date, ${startDate}. Choose a later one.`,
      'endDate',
    );
  }
  const zone = context.zones.get(fields.timeZone);
  const from = Math.max(context.clock.now(), instantsOf(fields, zone).start - 1);
  return { ...fields, timeZone: zone.name, schedule: settleSchedule(fields.schedule, zone, from) };
}

/** Counts from now, and refuses to leave a routine that is meant to be on with nothing to wait for. */
function started(context: Context, routine: StoredRoutine): StoredRoutine {
  const counted = countedFromNow(context, routine);
  if (routine.enabled && !counted.enabled) {
    const now = instantInWords(context.clock.now(), context.zones.get(routine.timeZone));
    throw new Refusal(
      'invalid_params',
      `This schedule has no time left: it is now ${now} in ${routine.timeZone}. Choose a later time.`,
      routine.schedule.kind === 'once' ? 'schedule.at' : 'endDate',
    );
  }
  return counted;
}

export function createRoutine(context: Context, draft: RoutineDraft, createdBy?: string): StoredRoutine {
  const { live, zones, clock, newId } = context;
  const defaults = routineDefaults(requireActiveBot(context, draft.botId, 'botId').runtime.kind);
  requireRoom(context);
  const createdAt = formatInstant(clock.now());
  const fields = settled(context, {
    ...defaults,
    ...draft,
    timeZone: zones.get(draft.timeZone).name,
  });
  return live.routines.put(
    started(context, {
      id: newId('rtn'),
      ...fields,
      archived: false,
      createdAt,
      createdBy,
      turnedOffBy: fields.enabled ? undefined : createdBy ? 'bot' : 'owner',
      health: HEALTHY,
      anchor: createdAt,
      next: null,
    }),
  );
}

/** The owner's Off counts on a routine that is off already. A bot's does not, or it could make the owner's its own. */
function turnedOffByAfter(
  old: StoredRoutine,
  enabled: boolean | undefined,
  by: 'owner' | 'bot',
): StoredRoutine['turnedOffBy'] {
  if (enabled) return undefined;
  return enabled === false && (old.enabled || by === 'owner') ? by : old.turnedOffBy;
}

export function updateRoutine(
  context: Context,
  id: string,
  changes: Partial<RoutineFields>,
  by: 'owner' | 'bot',
): StoredRoutine {
  const old = requireActiveRoutine(context, id);
  const routine = settled(context, {
    ...old,
    ...changes,
    turnedOffBy: turnedOffByAfter(old, changes.enabled, by),
  });
  requireActiveBot(context, routine.botId, 'botId');
  if (TIMING.every((field) => isDeepStrictEqual(routine[field], old[field])))
    return context.live.routines.put(routine);
  // Turned on again, it gets its full number of failures before it turns itself off.
  const health =
    routine.enabled === old.enabled ? old.health : { ...HEALTHY, lastSuccessAt: old.health.lastSuccessAt };
  return context.live.routines.put(started(context, { ...routine, health }));
}

export function archiveRoutine(context: Context, id: string): StoredRoutine {
  const routine = requireRoutine(context, id);
  withdrawUnbegun(context, id, {
    status: 'cancelled',
    detail: 'The routine was archived before this began.',
  });
  return context.live.routines.put({ ...routine, archived: true, next: null });
}

export function restoreRoutine(context: Context, id: string): void {
  const { archivedWithBot: _noLonger, ...routine } = requireRoutine(context, id);
  if (!routine.archived) return;
  requireActiveBot(context, routine.botId, 'botId');
  requireRoom(context);
  context.live.routines.put(countedFromNow(context, { ...routine, archived: false }));
}
