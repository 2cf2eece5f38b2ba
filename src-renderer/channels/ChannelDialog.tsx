import { type ReactNode, useState } from 'react';
import { CHANNEL_KINDS, type WhereTo } from '../../src-shared/channel-kinds.ts';
import type { Channel, ChannelKind } from '../../src-shared/channel.ts';
import { isError, type ProtocolError } from '../../src-shared/errors.ts';
import { Checks } from '../design/Checks.tsx';
import { CoveredField } from '../design/CoveredField.tsx';
import { Segments, TextField } from '../design/fields.tsx';
import { placeError } from '../drafts/errors.ts';
import { FormDialog } from '../drafts/FormDialog.tsx';
import { channels } from '../protocol/records.ts';
import { type ChannelForm, channelForm, holdsSecret, saveChannel, whereFields } from './channel-form.ts';
import { EVENT_OPTIONS } from './events.ts';
import { CHANNEL_LOOKS } from './kinds.ts';

const KIND_OPTIONS = (Object.keys(CHANNEL_LOOKS) as ChannelKind[]).map((id) => ({
  id,
  label: CHANNEL_KINDS[id].words,
}));

interface WhereProps {
  kind: ChannelKind;
  field: WhereTo;
  isHeld: boolean;
  value: string | null;
  error: string | undefined;
  onChange: (value: string | null) => void;
}

function WhereField({ kind, field, isHeld, value, error, onChange }: WhereProps): ReactNode {
  const { label = field, hint, placeholder } = CHANNEL_LOOKS[kind].fields[field] ?? {};
  const isOptional = CHANNEL_KINDS[kind].takes.includes(field);
  const Field = field === 'token' || field === 'smtpUrl' ? CoveredField : TextField;
  const whenHeld = value === null ? 'It will be taken away' : 'Saved. Leave this empty to keep it';
  return (
    <div className="field">
      <Field
        mono
        autoComplete="off"
        label={label}
        hint={hint}
        placeholder={isHeld ? whenHeld : isOptional ? 'Optional' : placeholder}
        value={value ?? ''}
        error={error}
        onChange={onChange}
      />
      {isHeld && isOptional && (
        <p>
          <button type="button" className="link small" onClick={() => onChange(value === null ? '' : null)}>
            {value === null ? 'Keep' : 'Take away'} the saved{' '}
            {label.replace(/^[A-Z](?=[a-z])/, (first) => first.toLowerCase())}
          </button>
        </p>
      )}
    </div>
  );
}

interface Props {
  /** Absent for a new one. */
  channel?: Channel;
  onSaved?: (channel: Channel) => void;
  onClose: () => void;
}

export function ChannelDialog({ channel, onSaved, onClose }: Props): ReactNode {
  const [initial] = useState(() => channelForm(channel));
  const [form, setForm] = useState(initial);
  const [refusal, setRefusal] = useState<ProtocolError>();
  const { kind } = form;
  const errors = placeError(refusal, ['name', ...whereFields(kind)]);

  function change(patch: Partial<ChannelForm>): void {
    setRefusal(undefined);
    setForm({ ...form, ...patch });
  }

  async function save(): Promise<void> {
    const reply = await saveChannel(channel, initial, form);
    if (isError(reply)) return setRefusal(reply.error);
    channels.adopt(reply.channel);
    onSaved?.(reply.channel);
    onClose();
  }

  return (
    <FormDialog
      title={channel ? `Edit “${channel.name}”` : 'New channel'}
      submit={channel ? 'Save' : 'Add channel'}
      unsaved={JSON.stringify({ ...form, kind: initial.kind }) !== JSON.stringify(initial)}
      error={errors.form}
      onSave={save}
      onClose={onClose}
    >
      {!channel && (
        <Segments label="Kind" options={KIND_OPTIONS} value={kind} onChange={(id) => change({ kind: id })} />
      )}
      <TextField
        label="Name"
        placeholder={CHANNEL_KINDS[kind].words}
        value={form.name}
        error={errors.name}
        onChange={(name) => change({ name })}
      />
      {whereFields(kind).map((field) => (
        <WhereField
          key={field}
          kind={kind}
          field={field}
          isHeld={holdsSecret(channel, field)}
          value={form.where[field]}
          error={errors[field]}
          onChange={(value) => change({ where: { ...form.where, [field]: value } })}
        />
      ))}
      <Checks
        label="What it gets of all routines"
        hint="For the results of just one routine, choose this channel under “Send results to” in its editor."
        options={EVENT_OPTIONS}
        value={form.events}
        onChange={(events) => change({ events })}
      />
    </FormDialog>
  );
}
