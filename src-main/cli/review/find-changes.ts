import type { Changes, ListedChanges } from '../../../src-shared/changes.ts';
import { Refusal } from '../../../src-shared/errors.ts';
import type { Routine } from '../../../src-shared/routine.ts';
import type { Run } from '../../../src-shared/run.ts';
import type { Client } from '../../api/socket/client.ts';
import { findRun, isIn, latestRun } from '../routines/find-run.ts';
import { sizeOf } from '../routines/run-facts.ts';
import { asLine } from '../terminal/print.ts';
import { fromNow } from '../terminal/times.ts';

const LACKS: Record<Changes['state'], string> = {
  open: 'has no changes to review',
  accepted: 'has no accepted changes',
  discarded: 'has no discarded changes',
};

function candidate(changes: ListedChanges): string {
  const { runId, at, folder } = changes;
  return `  ${runId}  ${fromNow(at, Date.now())}, ${sizeOf(changes)}, in ${asLine(folder)}`;
}

/** Never the latest of several: that need not be the one that was read. */
async function onlyRunWith(
  client: Client,
  { id, name }: Routine,
  state: Changes['state'],
  folder: string | undefined,
): Promise<Run | undefined> {
  const found = (await client.call('changes.list', { routineId: id, state })).changes.filter(isIn(folder));
  if (found.length > 1) {
    const heading = `"${name}" has ${found.length} runs with ${state} changes. Give one of these ids:`;
    throw new Refusal('invalid_params', [heading, ...found.map(candidate)].join('\n'));
  }
  return found[0] && (await client.call('routines.getRun', { runId: found[0].runId })).run;
}

export function findChanges(
  client: Client,
  typed: string,
  folder: string | undefined,
  state: Changes['state'] = 'open',
): Promise<Run> {
  return findRun(
    client,
    typed,
    LACKS[state],
    (routine) => onlyRunWith(client, routine, state, folder),
    folder,
  );
}

export function findRunToAnswer(client: Client, typed: string, folder: string | undefined): Promise<Run> {
  const pick = async (routine: Routine): Promise<Run | undefined> => {
    const toReview = await onlyRunWith(client, routine, 'open', folder);
    if (toReview) return toReview;
    if (folder === undefined && routine.folders.length > 1) {
      const heading = `"${routine.name}" runs in several folders. Give a run's id, or one of these as --folder:`;
      throw new Refusal('invalid_params', [heading, ...routine.folders.map(asLine)].join('\n  '));
    }
    return latestRun(client, routine.id, (run) => run.startedAt && isIn(folder)(run));
  };
  return findRun(client, typed, 'has not run yet', pick, folder);
}
