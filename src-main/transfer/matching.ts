import type { RoutineFields } from '../../src-shared/routine.ts';
import type { Context } from '../context.ts';
import type { StoredRoutine } from '../store/state.ts';
import { exportedPrompt } from './write-export.ts';

type Identity = Pick<RoutineFields, 'botId' | 'name' | 'prompt' | 'schedule' | 'timeZone'>;

/** By name first, so that of two routines that do the same work each finds its own. One that was renamed is found next. */
const KEYS = [
  ({ botId, name, prompt, schedule, timeZone }: Identity) =>
    JSON.stringify([botId, name, prompt, schedule, timeZone]),
  ({ botId, prompt, schedule, timeZone }: Identity) => JSON.stringify([botId, prompt, schedule, timeZone]),
];

/** The routine that is here already for each incoming one: the same bot, work and times. None stands for two. */
export function matchesOf({ live }: Context, incoming: Identity[]): (StoredRoutine | undefined)[] {
  const matches: (StoredRoutine | undefined)[] = incoming.map(() => undefined);
  const spellings = live.routines
    .all()
    // The last of a list is taken first, and one in use is the better match.
    .toSorted((a, b) => Number(b.archived) - Number(a.archived))
    .flatMap((routine) => {
      const exported = exportedPrompt(routine.prompt, live.bots.get(routine.botId)?.runtime.kind ?? 'shell');
      return [...new Set([routine.prompt, exported])].map((prompt) => ({ routine, prompt }));
    });
  const taken = new Set<StoredRoutine>();
  for (const keyOf of KEYS) {
    const groups = Map.groupBy(spellings, ({ routine, prompt }) => keyOf({ ...routine, prompt }));
    incoming.forEach((identity, index) => {
      const candidates = groups.get(keyOf(identity)) ?? [];
      while (!matches[index] && candidates.length > 0) {
        const routine = candidates.pop()?.routine;
        if (routine && !taken.has(routine)) taken.add((matches[index] = routine));
      }
    });
  }
  return matches;
}
