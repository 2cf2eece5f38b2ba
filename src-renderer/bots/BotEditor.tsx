import './bots.css';
import { Plus, X } from 'lucide-react';
import { type ReactNode, useState } from 'react';
import { isError, type ProtocolError } from '../../src-shared/errors.ts';
import { HOME, leaveEdit, navigate, type View } from '../app/navigation.ts';
import { Button, IconButton } from '../design/Button.tsx';
import { Segments, TextField } from '../design/fields.tsx';
import { Page } from '../design/Page.tsx';
import { useDraft } from '../drafts/drafts.ts';
import { EditForm } from '../drafts/EditForm.tsx';
import { placeError } from '../drafts/errors.ts';
import { call } from '../protocol/call.ts';
import { useItem } from '../protocol/live.ts';
import { bots } from '../protocol/records.ts';
import { type BotForm, botForm, readBotForm } from './bot-form.ts';
import { KINDS } from './kinds.ts';

const KIND_OPTIONS = (['shell', 'reminder'] as const).map((id) => ({ id, label: KINDS[id].name }));

interface VariablesProps {
  rows: BotForm['env'];
  error: string | undefined;
  onChange: (rows: BotForm['env']) => void;
}

function Variables({ rows, error, onChange }: VariablesProps): ReactNode {
  return (
    <fieldset className="field" data-invalid={error ? true : undefined}>
      <legend className="label">Environment variables</legend>
      {rows.map((row, index) => (
        <div key={index} className="variable">
          <TextField
            mono
            hideLabel
            label={`Variable ${index + 1}`}
            placeholder="NAME"
            value={row.name}
            onChange={(name) => onChange(rows.with(index, { ...row, name }))}
          />
          <TextField
            mono
            hideLabel
            label={`Value ${index + 1}`}
            placeholder="value"
            value={row.value}
            onChange={(value) => onChange(rows.with(index, { ...row, value }))}
          />
          <IconButton
            icon={X}
            label={`Remove variable ${index + 1}`}
            onPress={() => onChange(rows.toSpliced(index, 1))}
          />
        </div>
      ))}
      {error && (
        <p className="field-error" role="alert">
          {error}
        </p>
      )}
      <div>
        <Button icon={Plus} onPress={() => onChange([...rows, { name: '', value: '' }])}>
          Add variable
        </Button>
      </div>
    </fieldset>
  );
}

export function BotEditor({ view }: { view: Extract<View, { view: 'edit-bot' }> }): ReactNode {
  const bot = useItem(bots, view.botId);
  const title = bot ? `Edit “${bot.name}”` : 'New bot';
  const draft = useDraft(view, title, () => botForm(bot));
  const form = draft.value;
  const [refusal, setRefusal] = useState<ProtocolError>();
  const errors = placeError(refusal, ['name', 'runtime.cwd', 'runtime.env']);

  function change(patch: Partial<BotForm>): void {
    setRefusal(undefined);
    draft.change(patch);
  }

  async function save(): Promise<void> {
    const fields = readBotForm(form);
    if (isError(fields)) return setRefusal(fields.error);
    const reply = await (bot ? call('bots.update', { id: bot.id, ...fields }) : call('bots.create', fields));
    if (isError(reply)) return setRefusal(reply.error);
    bots.adopt(reply.bot);
    leaveEdit({ view: 'bot', botId: reply.bot.id });
  }

  return (
    <Page title={title}>
      <EditForm
        submit={bot ? 'Save' : 'Create bot'}
        error={errors.form}
        onSave={save}
        onCancel={() => navigate(bot ? { view: 'bot', botId: bot.id } : HOME)}
      >
        <div className="sheet stack">
          <TextField
            label="Name"
            value={form.name}
            error={errors.name}
            onChange={(name) => change({ name })}
          />
          <div className="field">
            <span className="label">Kind</span>
            <Segments
              label="Kind"
              options={KIND_OPTIONS}
              value={form.kind}
              onChange={(kind) => change({ kind })}
            />
            <p className="hint">{KINDS[form.kind].does}</p>
          </div>
          {form.kind === 'shell' && (
            <>
              <TextField
                label="Working folder"
                mono
                placeholder="~"
                hint="Where its scripts start. Leave it empty for your home folder."
                value={form.cwd}
                error={errors['runtime.cwd']}
                onChange={(cwd) => change({ cwd })}
              />
              <Variables rows={form.env} error={errors['runtime.env']} onChange={(env) => change({ env })} />
            </>
          )}
        </div>
      </EditForm>
    </Page>
  );
}
