import type { ReactNode } from 'react';
import { DEFAULT_TIMEOUT_SECONDS } from '../../src-shared/limits.ts';
import { Disclosure } from '../design/Disclosure.tsx';
import { Select, Switch } from '../design/fields.tsx';
import type { FieldErrors } from '../drafts/errors.ts';
import type { RoutineForm } from './routine-form.ts';
import { secondsOf } from './schedule-form.ts';
import { AmountField } from './schedule-parts.tsx';

const OVERLAP = [
  { id: 'skip', label: 'Skip the new time' },
  { id: 'queue', label: 'Run it afterwards (only one waits)' },
] as const;

const MISSED = [
  { id: 'run_once', label: 'Catch up once, as soon as possible' },
  { id: 'skip', label: 'Skip what was missed' },
] as const;

/** The fields in here that the core can refuse. */
const FIELDS = ['timeoutSeconds', 'schedule.everyWeeks', 'schedule.startsOn'];

interface Props {
  form: RoutineForm;
  shell: boolean;
  errors: FieldErrors;
  onChange: (patch: Partial<RoutineForm>) => void;
  /** Options that only this kind of schedule has. */
  children: ReactNode;
}

/** Names what differs from the defaults, so that a closed section hides no surprise. */
function summaryOf({ overlap, missed, timeout, leaveRunning }: RoutineForm, shell: boolean): string {
  const unusual = [
    overlap === 'queue' && 'Queues one run',
    missed === 'skip' && 'Skips missed times',
    secondsOf(timeout) !== DEFAULT_TIMEOUT_SECONDS &&
      `Time limit ${timeout.count} ${timeout.count === '1' ? timeout.unit.slice(0, -1) : timeout.unit}`,
    shell && leaveRunning && 'Leaves programs running',
  ];
  return unusual.filter(Boolean).join(' · ') || 'Missed times, overlap, time limit';
}

export function MoreOptions({ form, shell, errors, onChange, children }: Props): ReactNode {
  return (
    <Disclosure
      title="More options"
      summary={summaryOf(form, shell)}
      needsAttention={FIELDS.some((field) => errors[field])}
    >
      {children}
      <Select
        label="If the computer was off or asleep"
        options={MISSED}
        value={form.missed}
        onChange={(missed) => onChange({ missed })}
      />
      <Select
        label="If the previous run is still going"
        options={OVERLAP}
        value={form.overlap}
        onChange={(overlap) => onChange({ overlap })}
      />
      <AmountField
        label="Time limit"
        hint="A run that takes longer is stopped. Time asleep is not counted."
        units={['seconds', 'minutes', 'hours', 'days']}
        value={form.timeout}
        error={errors.timeoutSeconds}
        onChange={(timeout) => onChange({ timeout })}
      />
      {shell && (
        <Switch
          hint="Otherwise, all that the script started ends when it does."
          isSelected={form.leaveRunning}
          onChange={(leaveRunning) => onChange({ leaveRunning })}
        >
          Leave programs that it starts running
        </Switch>
      )}
    </Disclosure>
  );
}
