import { Refusal } from '../../../src-shared/errors.ts';
import type { Routine } from '../../../src-shared/routine.ts';
import type { Run } from '../../../src-shared/run.ts';
import { findRoutine } from '../../api/look-up.ts';
import type { Client } from '../../api/socket/client.ts';

const RUNS_SEARCHED = 1000;

export async function latestRun(
  client: Client,
  routineId: string,
  isWanted: (run: Run) => unknown,
): Promise<Run | undefined> {
  return (await client.call('routines.runs', { id: routineId, limit: RUNS_SEARCHED })).runs.find(isWanted);
}

/** The run with this id, or else the one that `pick` takes from the routine of this name or id. */
export async function findRun(
  client: Client,
  typed: string,
  lack: string,
  pick: (routine: Routine) => Promise<Run | null | undefined>,
): Promise<Run> {
  if (/^run_\w{20,}$/.test(typed.trim())) return (await client.call('routines.getRun', { runId: typed })).run;
  const routine = await findRoutine(client, typed);
  const run = await pick(routine);
  if (!run) throw new Refusal('not_found', `"${routine.name}" ${lack}.`);
  return run;
}
