import { DEFAULT_TIMEOUT_SECONDS } from '../../src-shared/limits.ts';
import type { RoutineFields } from '../../src-shared/routine.ts';
import type { Schedule } from '../../src-shared/schedule.ts';
import {
  type Amount,
  amountOf,
  defaultForm,
  fillForm,
  readForm,
  type ScheduleForm,
  secondsOf,
} from './schedule-form.ts';

/** All that the editor sets. Whether a routine is on belongs to its switch. */
export type EditedFields = Pick<
  RoutineFields,
  | 'botId'
  | 'name'
  | 'prompt'
  | 'schedule'
  | 'timeZone'
  | 'overlap'
  | 'missed'
  | 'timeoutSeconds'
  | 'leaveRunning'
>;

export interface RoutineForm extends Omit<EditedFields, 'schedule' | 'timeoutSeconds'> {
  /** As typed; null once the schedule is changed some other way, when the field shows its words instead. */
  phrase: string | null;
  /** As typed. While it is not null it is the schedule, and the form only mirrors it. */
  cron: string | null;
  schedule: ScheduleForm;
  timeout: Amount;
}

export function blankForm(botId: string, timeZone: string, tomorrow: string): RoutineForm {
  return {
    botId,
    name: '',
    prompt: '',
    timeZone,
    phrase: '',
    cron: null,
    schedule: defaultForm(tomorrow),
    overlap: 'skip',
    missed: 'run_once',
    timeout: amountOf(DEFAULT_TIMEOUT_SECONDS),
    leaveRunning: false,
  };
}

export function withSchedule(form: ScheduleForm, schedule: Schedule): Pick<RoutineForm, 'cron' | 'schedule'> {
  return schedule.kind === 'cron'
    ? { cron: schedule.expression, schedule: form }
    : { cron: null, schedule: fillForm(form, schedule) };
}

export function formOf(routine: EditedFields, tomorrow: string): RoutineForm {
  const { botId, name, prompt, timeZone, overlap, missed, leaveRunning } = routine;
  return {
    botId,
    name,
    prompt,
    timeZone,
    overlap,
    missed,
    leaveRunning,
    phrase: null,
    ...withSchedule(defaultForm(tomorrow), routine.schedule),
    timeout: amountOf(routine.timeoutSeconds),
  };
}

export function fieldsOf({ phrase: _phrase, cron, schedule, timeout, ...plain }: RoutineForm): EditedFields {
  return {
    ...plain,
    schedule: cron === null ? readForm(schedule) : { kind: 'cron', expression: cron },
    timeoutSeconds: secondsOf(timeout),
  };
}

/** Only these are sent, so a rename neither restarts the schedule nor undoes a change made elsewhere meanwhile. */
export function changedFields(before: EditedFields, after: EditedFields): Partial<EditedFields> {
  const keys = Object.keys(after) as (keyof EditedFields)[];
  const changed = keys.filter((key) => JSON.stringify(before[key]) !== JSON.stringify(after[key]));
  return Object.fromEntries(changed.map((key) => [key, after[key]]));
}
