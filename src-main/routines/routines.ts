/** What a new or edited routine is, checked. What an edit means for its open runs is in runs/operations.ts. */
import { isDeepStrictEqual } from 'node:util';
import { Refusal } from '../../src-shared/errors.ts';
import { LIMITS } from '../../src-shared/limits.ts';
import { routineDefaults } from '../../src-shared/routine-defaults.ts';
import type { RoutineDraft, RoutineFields } from '../../src-shared/routine.ts';
import { requireActiveBot } from '../bots/bots.ts';
import { requireReadableRules } from '../bots/permissions/rules/rule.ts';
import { requireChannel } from '../delivery/channels.ts';
import { formatInstant, instantInWords } from '../schedule/instants.ts';
import { settleSchedule } from '../schedule/timetable.ts';
import type { RoutineState, StoredRoutine } from '../store/shapes.ts';
import type { Commit, Stored } from '../store/store.ts';
import { instantsOf } from './date-range.ts';
import { requireNameWithoutSecret } from './default-name.ts';
import { countedFromNow, isOff, isOn, saveState, stateOf } from './routine-state.ts';
import { defaultWorkspace, distinctFolders, requireFitsBot, withStreaks } from './workplace.ts';

/** Oldest first. */
export function routinesOf({ routines }: Pick<Stored, 'routines'>, botId: string): StoredRoutine[] {
  return routines.all().filter((routine) => routine.botId === botId);
}

export function requireRoom({ routines }: Pick<Stored, 'routines'>): void {
  if (
    routines.size < LIMITS.routines ||
    routines.all().filter(({ archived }) => !archived).length < LIMITS.routines
  )
    return;
  throw new Refusal(
    'too_large',
    `There can be at most ${LIMITS.routines.toLocaleString('en')} routines. Archive one first.`,
  );
}

function requireChannels(stored: Pick<Stored, 'channels'>, deliver: RoutineFields['deliver'] = []): void {
  deliver.forEach(({ channelId }, index) => requireChannel(stored, channelId, `deliver.${index}.channelId`));
}

/** Gives the zone its proper spelling and the schedule its defaults. */
function settled({ zones, now }: Pick<Stored, 'zones' | 'now'>, routine: StoredRoutine): StoredRoutine {
  const { startDate, endDate } = routine;
  if (startDate && endDate && endDate < startDate)
    throw new Refusal(
      'invalid_params',
      `The end date is before the start date, ${startDate}. Choose a later one.`,
      'endDate',
    );
  const zone = zones.get(routine.timeZone);
  const from = Math.max(now(), instantsOf(routine, zone).start - 1);
  return {
    ...routine,
    folders: distinctFolders(routine.folders),
    timeZone: zone.name,
    schedule: settleSchedule(routine.schedule, zone, from),
  };
}

/** A routine that is meant to be on must have something to wait for. */
function requireTimeLeft(
  { zones, now }: Pick<Stored, 'zones' | 'now'>,
  { schedule, timeZone }: StoredRoutine,
  state: RoutineState,
): void {
  if (state.next !== null) return;
  throw new Refusal(
    'invalid_params',
    `This schedule has no time left: it is now ${instantInWords(now(), zones.get(timeZone))} in ${timeZone}. Choose a later time.`,
    schedule.kind === 'once' ? 'schedule.at' : 'endDate',
  );
}

export function createRoutine(commit: Commit, draft: RoutineDraft, createdBy?: string): StoredRoutine {
  const bot = requireActiveBot(commit, draft.botId, 'botId');
  const { kind } = bot.runtime;
  const workspace = draft.workspace ?? defaultWorkspace(bot.runtime, draft.folders);
  const defaults = { ...routineDefaults(kind), workspace };
  requireFitsBot(bot, draft);
  requireReadableRules(draft.allow, 'allow');
  requireNameWithoutSecret(draft, kind);
  requireChannels(commit, draft.deliver);
  requireRoom(commit);
  const { skipNext, ...fields } = { ...defaults, ...draft, timeZone: commit.zones.get(draft.timeZone).name };
  const routine = settled(commit, {
    id: commit.newId('rtn'),
    ...fields,
    turnedOffBy: fields.enabled ? undefined : createdBy ? 'bot' : 'owner',
    archived: false,
    createdAt: formatInstant(commit.now()),
    createdBy,
  });
  const state = countedFromNow(commit, routine, { ...stateOf(commit, routine), skipNext });
  if (routine.enabled) requireTimeLeft(commit, routine, state);
  saveState(commit, commit.routines.put(routine), state);
  return routine;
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

/** A change to its switch, schedule, zone or dates counts from now. Other edits leave the next time alone. */
export function editedRoutine(
  stored: Stored,
  old: StoredRoutine,
  { skipNext, ...changes }: Partial<RoutineFields>,
  by: 'owner' | 'bot',
): { routine: StoredRoutine; state: RoutineState } {
  const routine = settled(stored, {
    ...old,
    ...changes,
    turnedOffBy: turnedOffByAfter(old, changes.enabled, by),
  });
  const bot = requireActiveBot(stored, routine.botId, 'botId');
  requireFitsBot(bot, changes);
  requireReadableRules(changes.allow, 'allow');
  requireChannels(stored, changes.deliver);
  if (routine.name !== old.name) requireNameWithoutSecret(routine, bot.runtime.kind);
  const differs = (field: keyof StoredRoutine): boolean => !isDeepStrictEqual(routine[field], old[field]);
  const before = stateOf(stored, old);
  const wasOn = isOn(old, before);
  const isSwitched = changes.enabled !== undefined && (changes.enabled !== wasOn || differs('enabled'));
  const hasNewTimes = differs('schedule') || differs('timeZone');

  let state = before;
  if (isSwitched) {
    // Turned on again, it gets its full number of failures before it turns itself off.
    state = { ...state, stopped: undefined, health: { lastSuccessAt: state.health.lastSuccessAt } };
  }
  if (isSwitched || hasNewTimes || differs('startDate') || differs('endDate')) {
    state = countedFromNow(stored, routine, state);
    const getsNewDate = differs('schedule') && !isOff(routine, state);
    if (changes.enabled ?? (wasOn || getsNewDate)) requireTimeLeft(stored, routine, state);
  }
  if (differs('folders'))
    state = { ...state, health: withStreaks(state.health, state.health.failingIn, routine.folders) };
  if (differs('warnAfterMinutes')) state = { ...state, health: { ...state.health, overdueSince: undefined } };
  return { routine, state: { ...state, skipNext: skipNext ?? (state.skipNext && !hasNewTimes) } };
}
