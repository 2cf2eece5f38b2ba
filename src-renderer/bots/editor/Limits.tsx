import type { ReactNode } from 'react';
import { Disclosure } from '../../design/Disclosure.tsx';
import { TextField } from '../../design/fields.tsx';
import { Callout } from '../../design/states.tsx';
import { AmountField } from '../../editor/schedule-parts.tsx';
import type { SectionProps } from './section.ts';

const FIELDS = [
  'maxRunsPerDay',
  'maxCostPerDay',
  'maxSelfScheduledPerDay',
  'runtime.permissionSeconds',
  'runtime.maxContextTokens',
];

/** `reportsCost` is unknown until the agent's first turn. */
export function Limits({
  form,
  errors,
  onChange,
  reportsCost,
}: SectionProps & { reportsCost?: boolean }): ReactNode {
  const agent = form.kind === 'agent';
  const summary = [
    form.maxRunsPerDay && `Runs a day: ${form.maxRunsPerDay}`,
    agent &&
      form.maxCostPerDay &&
      `Cost a day: ${form.maxCostPerDay}${reportsCost === false ? ' (has no effect)' : ''}`,
  ];
  return (
    <Disclosure
      title="Limits"
      summary={
        summary.filter(Boolean).join(' · ') ||
        (agent ? 'Daily budget, self-scheduled turns, time to answer, context size' : 'Runs a day')
      }
      needsAttention={FIELDS.some((field) => errors[field])}
    >
      <div className="field-pair">
        <TextField
          label="Most runs a day"
          inputMode="numeric"
          placeholder="No limit"
          hint="For all its unattended work together. Past it, times are skipped until midnight."
          value={form.maxRunsPerDay}
          error={errors.maxRunsPerDay}
          onChange={(maxRunsPerDay) => onChange({ maxRunsPerDay })}
        />
        {agent && (
          <TextField
            label="Most cost a day"
            inputMode="decimal"
            placeholder="No limit"
            hint={`In the agent’s currency, checked before each run.${reportsCost === undefined ? ' It works only if the agent reports cost, and not all do.' : ''}`}
            value={form.maxCostPerDay}
            error={errors.maxCostPerDay}
            onChange={(maxCostPerDay) => onChange({ maxCostPerDay })}
          />
        )}
      </div>
      {reportsCost === false && (
        <Callout tone={form.maxCostPerDay ? 'warn' : 'plain'}>
          This agent reports no cost, so a cost limit has no effect. Limit its runs instead.
        </Callout>
      )}
      {agent && (
        <div className="field-pair">
          <TextField
            label="Most self-scheduled turns a day"
            inputMode="numeric"
            placeholder="No limit"
            hint="For the routines and messages that it schedules itself. Yours do not count."
            value={form.maxSelfScheduledPerDay}
            error={errors.maxSelfScheduledPerDay}
            onChange={(maxSelfScheduledPerDay) => onChange({ maxSelfScheduledPerDay })}
          />
        </div>
      )}
      {agent && (
        <div className="field-pair">
          <AmountField
            label="Time to answer"
            units={['seconds', 'minutes', 'hours', 'days']}
            hint="A request that you have not answered by then is denied."
            value={form.timeToAnswer}
            error={errors['runtime.permissionSeconds']}
            onChange={(timeToAnswer) => onChange({ timeToAnswer })}
          />
          <TextField
            label="Context size in tokens"
            inputMode="numeric"
            hint="Past it the agent starts afresh with a short recap, which bounds what a turn costs."
            value={form.maxContextTokens}
            error={errors['runtime.maxContextTokens']}
            onChange={(maxContextTokens) => onChange({ maxContextTokens })}
          />
        </div>
      )}
    </Disclosure>
  );
}
