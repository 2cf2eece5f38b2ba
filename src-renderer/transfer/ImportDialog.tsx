import './transfer.css';
import { type ReactNode, useState } from 'react';
import { useStore } from 'zustand';
import { isError } from '../../src-shared/errors.ts';
import type { ImportPlan } from '../../src-shared/transfer.ts';
import { Button } from '../design/Button.tsx';
import { Select } from '../design/fields.tsx';
import { Modal } from '../design/Modal.tsx';
import { Callout } from '../design/states.tsx';
import { call } from '../protocol/call.ts';
import { bots } from '../protocol/records.ts';
import { counted } from '../time/format.ts';
import { Plan } from './Plan.tsx';

export interface Chosen {
  title: string;
  text: string;
  plan: ImportPlan;
}

/** "1 bot and 3 routines", or nothing when all is here already. */
function whatIsNew({ items }: ImportPlan): string {
  return (['bot', 'routine'] as const)
    .map((kind) => ({
      kind,
      count: items.filter((item) => item.kind === kind && item.status === 'new').length,
    }))
    .flatMap(({ kind, count }) => (count > 0 ? counted(count, kind) : []))
    .join(' and ');
}

function nextStep({ format }: ImportPlan): string {
  const first =
    format === 'crontab' ? 'Take a line out of your crontab' : 'Turn a routine off where it came from';
  return `${first} before you turn it on here, so that nothing runs twice.`;
}

interface Props {
  chosen: Chosen;
  onClose: () => void;
  onImported: (words: string) => void;
}

export function ImportDialog({
  chosen: { title, text, plan: firstPlan },
  onClose,
  onImported,
}: Props): ReactNode {
  const [{ plan, botId }, setTarget] = useState<{ plan: ImportPlan; botId?: string }>({ plan: firstPlan });
  const [error, setError] = useState<string>();
  const [busy, setBusy] = useState(false);
  const shells = [...useStore(bots, (state) => state.items).values()]
    .filter(({ archived, runtime }) => !archived && runtime.kind === 'shell')
    .sort((a, b) => a.id.localeCompare(b.id));
  const fresh = whatIsNew(plan);

  async function ask(method: 'transfer.preview' | 'transfer.import', bot: string | undefined): Promise<void> {
    setBusy(true);
    const reply = await call(method, { text, botId: bot });
    setBusy(false);
    setError(isError(reply) ? reply.error.message : undefined);
    if (isError(reply)) return;
    if (method === 'transfer.preview') setTarget({ plan: reply, botId: bot });
    else onImported(`Imported ${whatIsNew(reply) || 'nothing new'}. ${nextStep(reply)}`);
  }

  return (
    <Modal title={`Import ${title}`} wide onClose={onClose}>
      {plan.format === 'crontab' && shells.length > 1 && (
        <Select
          label="Bot"
          options={shells.map(({ id, name }) => ({ id, label: name }))}
          value={botId ?? shells[0]?.id ?? null}
          onChange={(id) => ask('transfer.preview', id)}
        />
      )}
      <Plan plan={plan} />
      {error && (
        <Callout tone="bad" role="alert">
          {error}
        </Callout>
      )}
      <div className="inline">
        <p className="grow soft">
          {fresh ? 'New routines arrive turned off.' : 'There is nothing new to import.'}
        </p>
        <Button onPress={onClose}>{fresh ? 'Cancel' : 'Done'}</Button>
        {fresh && (
          <Button look="primary" onPress={() => busy || ask('transfer.import', botId)}>
            Import {fresh}
          </Button>
        )}
      </div>
    </Modal>
  );
}
