import { isError, type ProtocolError } from '../../src-shared/errors.ts';
import type { Result } from '../../src-shared/protocol.ts';
import { useReply } from '../protocol/useReply.ts';
import { useViewerState } from '../time/viewer.ts';
import { fieldsOf, type RoutineForm } from './routine-form.ts';
import { onceProblem } from './schedule-form.ts';

export type Preview = Result<'routines.preview'>;

/** Asks again as the clock moves, so that a time that has passed leaves the list. */
export function usePreview(form: RoutineForm): { preview?: Preview; problem?: ProtocolError } {
  const now = useViewerState((state) => state.now);
  const problem = form.cron === null && onceProblem(form.schedule);
  const { schedule, timeZone } = fieldsOf(form);
  const reply = useReply('routines.preview', problem ? null : { schedule, timeZone }, now);
  if (problem) return { problem: { code: 'invalid_params', ...problem } };
  return reply && isError(reply) ? { problem: reply.error } : { preview: reply };
}
