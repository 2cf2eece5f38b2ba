import type { RuntimeKind } from '../../src-shared/bot.ts';
import { isError, type Reply } from '../../src-shared/errors.ts';
import type { Routine } from '../../src-shared/routine.ts';
import { call } from '../protocol/call.ts';
import { changedFields, fieldsOf, formProblem, type RoutineForm, withSchedule } from './routine-form.ts';
import { fitted } from './workplace-form.ts';

export async function saveRoutine(
  id: string | undefined,
  initial: RoutineForm,
  typed: RoutineForm,
  kind: RuntimeKind,
): Promise<Reply<{ routine: Routine }>> {
  let form = typed;
  // Enter can come before the phrase has filled the form, and one that cannot be read must never save an older schedule.
  if (form.phrase?.trim()) {
    const parsed = await call('routines.parse', { text: form.phrase, timeZone: form.timeZone });
    if (isError(parsed))
      return { error: { ...parsed.error, field: parsed.error.field === 'timeZone' ? 'timeZone' : 'text' } };
    form = { ...form, ...withSchedule(form.schedule, parsed.schedule), timeZone: parsed.timeZone };
  }
  const problem = formProblem(form);
  if (problem) return { error: problem };
  if (!form.botId)
    return {
      error: { code: 'invalid_params', field: 'botId', message: 'Create a bot first, or restore one.' },
    };
  const fields = fitted(fieldsOf(form), kind);
  return id === undefined
    ? call('routines.create', fields)
    : call('routines.update', { id, ...changedFields(fieldsOf(initial), fields) });
}
