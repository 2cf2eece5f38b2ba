import type { ProtocolError } from '../../src-shared/errors.ts';
import { routineDefaults } from '../../src-shared/routine-defaults.ts';
import type { RoutineFields } from '../../src-shared/routine.ts';
import type { Schedule } from '../../src-shared/schedule.ts';
import { UNFINISHED_DATE } from './DateField.tsx';
import { type EditedOptions, type OptionsForm, optionsFormOf, readOptions } from './options-form.ts';
import { defaultForm, fillForm, onceProblem, readForm, type ScheduleForm } from './schedule-form.ts';

type Basics = Pick<RoutineFields, 'botId' | 'name' | 'prompt' | 'timeZone'>;

/** All that the editor sets. */
export type EditedFields = Basics & EditedOptions & { schedule: Schedule };

export interface RoutineForm extends Basics {
  /** As typed; null once the schedule is changed some other way, when the field shows its words instead. */
  phrase: string | null;
  /** As typed. While it is not null it is the schedule, and the form only mirrors it. */
  cron: string | null;
  schedule: ScheduleForm;
  options: OptionsForm;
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
    options: optionsFormOf({ ...routineDefaults('shell'), notify: undefined, workspace: undefined }),
  };
}

export function withSchedule(form: ScheduleForm, schedule: Schedule): Pick<RoutineForm, 'cron' | 'schedule'> {
  return schedule.kind === 'cron'
    ? { cron: schedule.expression, schedule: form }
    : { cron: null, schedule: fillForm(form, schedule) };
}

export function formOf(routine: EditedFields, tomorrow: string): RoutineForm {
  const { botId, name, prompt, timeZone } = routine;
  return {
    botId,
    name,
    prompt,
    timeZone,
    phrase: null,
    ...withSchedule(defaultForm(tomorrow), routine.schedule),
    options: optionsFormOf(routine),
  };
}

export function fieldsOf({ phrase: _phrase, cron, schedule, options, ...basics }: RoutineForm): EditedFields {
  return {
    ...basics,
    schedule: cron === null ? readForm(schedule) : { kind: 'cron', expression: cron },
    ...readOptions(options),
  };
}

export function isDateField(field = ''): boolean {
  return /^(schedule\.(at|startsOn)|startDate|endDate|skipDates)\b/.test(field);
}

/** The faults that the core could not put beside the right field, or could not see at all. */
export function formProblem({ cron, schedule, options }: RoutineForm): ProtocolError | undefined {
  const kind = cron === null && schedule.kind;
  const dates = {
    'schedule.at': kind === 'once' && schedule.date,
    'schedule.startsOn': kind === 'weekly' && schedule.startsOn,
    startDate: options.startDate,
    endDate: options.endDate,
    skipDates: options.skipDate,
  };
  const [field] = Object.entries(dates).find(([, date]) => date === UNFINISHED_DATE) ?? [];
  const problem = field
    ? { field, message: 'This date is incomplete, or does not exist. Check its day, month and year.' }
    : kind === 'once' && onceProblem(schedule);
  return problem ? { code: 'invalid_params', ...problem } : undefined;
}

/** Only these are sent, so a rename neither restarts the schedule nor undoes a change made elsewhere meanwhile. */
export function changedFields(before: EditedFields, after: EditedFields): Partial<EditedFields> {
  const keys = Object.keys(after) as (keyof EditedFields)[];
  const changed = keys.filter((key) => JSON.stringify(before[key]) !== JSON.stringify(after[key]));
  return Object.fromEntries(changed.map((key) => [key, after[key]]));
}
