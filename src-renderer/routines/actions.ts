import type { Routine } from '../../src-shared/routine.ts';
import { HOME, navigate } from '../app/navigation.ts';
import { showToast } from '../design/Toasts.tsx';
import { attempt } from '../protocol/call.ts';

export async function runNow({ id }: Routine): Promise<void> {
  const reply = await attempt('routines.runNow', { id });
  if (reply) navigate({ view: 'routine', routineId: id, runId: reply.run.id });
}

export async function restoreRoutine({ id, name }: Routine): Promise<void> {
  if (await attempt('routines.restore', { id })) showToast({ text: `Restored “${name}”` });
}

export async function archiveRoutine({ id, name }: Routine): Promise<void> {
  if (!(await attempt('routines.archive', { id }))) return;
  navigate(HOME);
  showToast({ text: `Archived “${name}”`, undo: () => attempt('routines.restore', { id }) });
}
