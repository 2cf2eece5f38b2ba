import type { Routine } from '../../src-shared/routine.ts';
import { ROUTINES, navigate } from '../app/navigation.ts';
import { showToast } from '../design/Toasts.tsx';
import { attempt } from '../protocol/attempt.ts';

export async function runNow({ id }: Routine): Promise<void> {
  const reply = await attempt('routines.runNow', { id });
  if (reply) navigate({ view: 'routine', routineId: id, runId: reply.run.id });
}

export async function toggleSkipNext({ id, skipNext }: Routine): Promise<void> {
  await attempt('routines.update', { id, skipNext: !skipNext });
}

export async function restoreRoutine({ id, name }: Routine): Promise<void> {
  if (await attempt('routines.restore', { id })) showToast({ text: `Restored “${name}”` });
}

export async function archiveRoutine({ id, name }: Routine): Promise<void> {
  if (!(await attempt('routines.archive', { id }))) return;
  navigate(ROUTINES);
  showToast({ text: `Archived “${name}”`, undo: () => attempt('routines.restore', { id }) });
}
