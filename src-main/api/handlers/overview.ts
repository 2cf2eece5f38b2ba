import { agendaDays } from '../../queries/agenda/days.ts';
import { nextEntries } from '../../queries/agenda/next.ts';
import { highlights, summarySince } from '../../queries/results.ts';
import { searchOutput, searchRoutines } from '../../queries/search/search.ts';
import { requireRoutine } from '../../routines/routine-state.ts';
import { markRead } from '../../runs/results.ts';
import { type Handlers, NOTHING_TO_SAY } from './handler.ts';

export const overviewHandlers: Handlers<'agenda' | 'results' | 'search'> = {
  *'agenda.days'(stored, { from, days = 7, timeZone, perHour = 3, bands = 3 }) {
    const zone = timeZone === undefined ? stored.zones.computer() : stored.zones.get(timeZone);
    return { days: yield* agendaDays(stored, from, days, { zone, perHour, bands }) };
  },
  *'agenda.next'(stored, { count = 10 }) {
    return { entries: yield* nextEntries(stored, count) };
  },

  *'results.highlights'(stored) {
    return { routines: yield* highlights(stored) };
  },
  'results.summary': (stored, { since }) => summarySince(stored, Date.parse(since)),
  'results.markRead': (commit, { routineId }) => {
    for (const routine of routineId === undefined
      ? commit.routines.all()
      : [requireRoutine(commit, routineId)])
      markRead(commit, routine);
    return NOTHING_TO_SAY;
  },

  'search.routines': (stored, { query, limit = 20 }) => searchRoutines(stored, query, limit),
  'search.output': (stored, { query, from }) => searchOutput(stored, query, from),
};
