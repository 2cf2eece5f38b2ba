import { DEFAULT_SETTINGS, type Settings } from '../../src-shared/settings.ts';
import { formatInstant } from '../schedule/instants.ts';
import type { Journal } from './journal.ts';
import { type Row, STATE_FORMAT, type State, type TableName } from './state.ts';
import { Cell, type Change, Table } from './table.ts';

/** The state in memory. Outside a transaction it is exactly what is on disk. */
export type Live = { [Name in TableName]: Table<Row<Name>> } & {
  settings: Cell<Settings>;
  latestClock: Cell<number>;
};

export type Changes = { [Name in TableName]: Change<Row<Name>>[] } & { settings: Settings | undefined };

export function emptyState(now: number): State {
  return {
    format: STATE_FORMAT,
    latestClock: formatInstant(now),
    settings: DEFAULT_SETTINGS,
    bots: [],
    grants: [],
    routines: [],
    runs: [],
    messages: [],
    actions: [],
    firings: [],
    notices: [],
  };
}

export function liveFrom(state: State, journal: Journal): Live {
  return {
    latestClock: new Cell(journal, Date.parse(state.latestClock)),
    settings: new Cell(journal, state.settings),
    bots: new Table(journal, state.bots),
    grants: new Table(journal, state.grants, (grant) => grant.routineId),
    routines: new Table(journal, state.routines, (routine) => routine.botId),
    runs: new Table(journal, state.runs, (run) => run.routineId),
    messages: new Table(journal, state.messages, (message) => message.botId),
    actions: new Table(journal, state.actions),
    firings: new Table(journal, state.firings, (firing) => firing.eventId),
    notices: new Table(journal, state.notices),
  };
}

export function stateOf(live: Live): State {
  return {
    format: STATE_FORMAT,
    latestClock: formatInstant(live.latestClock.get()),
    settings: live.settings.get(),
    bots: [...live.bots.all()],
    grants: [...live.grants.all()],
    routines: [...live.routines.all()],
    runs: [...live.runs.all()],
    messages: [...live.messages.all()],
    actions: [...live.actions.all()],
    firings: [...live.firings.all()],
    notices: [...live.notices.all()],
  };
}

export function takeChanges(live: Live): Changes {
  return {
    settings: live.settings.takeChange(),
    bots: live.bots.takeChanges(),
    grants: live.grants.takeChanges(),
    routines: live.routines.takeChanges(),
    runs: live.runs.takeChanges(),
    messages: live.messages.takeChanges(),
    actions: live.actions.takeChanges(),
    firings: live.firings.takeChanges(),
    notices: live.notices.takeChanges(),
  };
}
