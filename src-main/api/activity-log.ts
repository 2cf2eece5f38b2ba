import { hasEnded } from '../../src-shared/ended.ts';
import type { Context } from '../context.ts';
import type { Changes } from '../store/live.ts';

interface Work {
  status: string;
  reason?: string;
  detail?: string | undefined;
}

/** Only a skip's detail is all Routines' own words. Any other may quote a gate, a script or an agent. */
function outcome({ status, reason, detail }: Work): string {
  return `${status}${reason ? ` (${reason})` : ''}${status === 'skipped' && detail ? `: ${detail}` : ''}`;
}

/** Logs what a commit began and ended. Prompts and output stay out of the log. */
export function logActivity({ live, log }: Context, changes: Changes): void {
  for (const { before, after: run } of changes.runs) {
    if (!run || run.status === before?.status) continue;
    const where = run.status === 'failed' ? `. For the cause: routines output ${run.id}` : '';
    const line = `Routine “${live.routines.get(run.routineId)?.name}” for ${run.scheduledForLocal} ${outcome(run)}${where}`;
    log[hasEnded(run) || run.status === 'running' ? 'info' : 'debug'](line);
  }
  for (const { after: firing } of changes.firings) {
    if (!firing) continue;
    log[hasEnded(firing) ? 'info' : 'debug'](
      `Action ${firing.action} ${firing.eventId} for ${firing.atLocal} ${outcome(firing)}`,
    );
  }
  for (const { after: routine } of changes.routines) {
    if (routine) log.debug(`Routine “${routine.name}” is next due ${routine.next ?? 'never'}`);
  }
}
