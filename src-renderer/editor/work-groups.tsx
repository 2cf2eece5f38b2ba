import type { ReactNode } from 'react';
import { Select, TextField } from '../design/fields.tsx';
import type { GroupProps } from './option-groups.tsx';

const CONTEXTS = [
  { id: 'shared', label: 'Shared with the bot’s conversation' },
  { id: 'fresh', label: 'Fresh for each run' },
] as const;

export function Check({ form, bot, errors, onChange }: GroupProps): ReactNode {
  return (
    <>
      <TextField
        multiline
        mono
        className="lines"
        label="Check command"
        placeholder="npm test"
        hint="Runs after the work, in the same place. Unless it exits with 0, the run fails."
        value={form.check}
        error={errors.check}
        onChange={(check) => onChange({ check })}
      />
      {bot?.runtime.kind === 'agent' && (
        <TextField
          className="count"
          label="Turns to mend a failed check"
          hint="The agent gets the check’s output and tries again."
          inputMode="numeric"
          value={form.checkRetries}
          error={errors.checkRetries}
          onChange={(checkRetries) => onChange({ checkRetries })}
        />
      )}
    </>
  );
}

/** Why its context is fresh whatever is chosen, if it is. */
export function freshBecause({
  form,
  bot,
  place,
}: Pick<GroupProps, 'form' | 'bot' | 'place'>): string | undefined {
  if (bot?.runtime.kind !== 'agent') return undefined;
  if (place.workspace === 'worktree') return 'it runs in its own copy';
  if (place.isElsewhere) return 'it runs in another folder than its bot';
  const model = form.model.trim();
  return model && model !== bot.runtime.model ? 'it has another model than its bot' : undefined;
}

export function Agent(props: GroupProps): ReactNode {
  const { form, bot, errors, onChange } = props;
  if (bot?.runtime.kind !== 'agent') return null;
  const { model, permissions = 'ask' } = bot.runtime;
  const because = freshBecause(props);
  const seen = 'A fresh run sees only its request and an account of its last result.';
  return (
    <>
      <TextField
        mono
        label="Model"
        placeholder={model ?? 'The bot’s'}
        hint="The id of one that the agent offers. Leave it empty for the bot’s."
        value={form.model}
        error={errors.model}
        onChange={(typed) => onChange({ model: typed })}
      />
      <Select
        label="Context"
        hint={because ? `It is fresh because ${because}. ${seen}` : seen}
        isDisabled={!!because}
        options={CONTEXTS}
        value={because ? 'fresh' : form.context}
        onChange={(context) => onChange({ context })}
      />
      {(permissions === 'ask' || form.allow) && (
        <TextField
          multiline
          mono
          label="Allow without asking"
          placeholder={'run: npm test *\nedit: src/**\nfetch: github.com'}
          hint={
            permissions === 'ask'
              ? 'One rule to a line. Every part of a command must be allowed. Rules do not widen the sandbox.'
              : 'Rules count only for a bot that asks first, which this one does not.'
          }
          value={form.allow}
          error={errors.allow}
          onChange={(allow) => onChange({ allow })}
        />
      )}
    </>
  );
}
