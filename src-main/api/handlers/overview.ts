import { agendaDays } from '../../queries/agenda/days.ts';
import { nextEntries } from '../../queries/agenda/next.ts';
import { highlights } from '../../results/highlights.ts';
import { summarySince } from '../../results/summary.ts';
import { markRead } from '../../results/unread.ts';
import { presentRoutine } from '../../routines/present.ts';
import { requireRoutine } from '../../routines/routines.ts';
import { searchOutput, searchRoutines } from '../../queries/search/search.ts';
import { type Handlers, NOTHING_TO_SAY } from './handler.ts';

export const overviewHandlers: Handlers<'agenda' | 'results' | 'search'> = {
  'agenda.days': (desk, { from, days = 7, timeZone, perHour = 3, bands = 3 }) => {
    const zone = timeZone === undefined ? desk.zones.computer() : desk.zones.get(timeZone);
    return { days: agendaDays(desk, desk.history, from, days, { zone, perHour, bands }) };
  },
  'agenda.next': (desk, { count = 10 }) => ({ entries: nextEntries(desk, count) }),

  'results.highlights': (desk) => ({
    routines: highlights(desk).map((routine) => presentRoutine(desk, routine)),
  }),
  'results.summary': (desk, { since }) => summarySince(desk, desk.history, Date.parse(since)),
  'results.markRead': (desk, { routineId }) => {
    markRead(desk, routineId === undefined ? desk.live.routines.all() : [requireRoutine(desk, routineId)]);
    return NOTHING_TO_SAY;
  },

  'search.routines': (desk, { query, limit = 20 }) => searchRoutines(desk, query, limit),
  'search.output': (desk, { query, from }) => searchOutput(desk, desk.history, query, from),
};
