import { Send } from 'lucide-react';
import { type ReactNode, useState } from 'react';
import { isError } from '../../src-shared/errors.ts';
import type { Settings } from '../../src-shared/settings.ts';
import { Button } from '../design/Button.tsx';
import { TextField } from '../design/fields.tsx';
import { Callout } from '../design/states.tsx';
import { call } from '../protocol/call.ts';

interface Address {
  /** Resolves with whether what is on show is now stored. */
  save: () => Promise<boolean>;
  field: {
    value: string;
    error: string | undefined;
    onChange: (typed: string) => void;
    onBlur: () => void;
    onKeyDown: (event: { key: string }) => void;
  };
}

/** Like the switches, an address needs no Save: it is stored on Enter, and when its field is left. */
function useAddress(setting: 'webhookUrl' | 'webhookFailureUrl', settings: Settings): Address {
  const stored = settings[setting] ?? '';
  const [edit, setEdit] = useState<{ typed: string; over: string; error?: string }>();
  const current = edit?.over === stored ? edit : undefined;
  if (edit && !current) setEdit(undefined);

  async function save(): Promise<boolean> {
    if (!current) return true;
    const reply = await call('settings.update', { [setting]: current.typed.trim() || null });
    if (isError(reply))
      setEdit((now) => (now?.typed === current.typed ? { ...now, error: reply.error.message } : now));
    return !isError(reply);
  }

  return {
    save,
    field: {
      value: current?.typed ?? stored,
      error: current?.error,
      onChange: (typed) => setEdit({ typed, over: stored }),
      onBlur: () => void save(),
      onKeyDown: ({ key }) => void (key === 'Enter' && save()),
    },
  };
}

function Services(): ReactNode {
  return (
    <dl className="about">
      <dt>ntfy</dt>
      <dd>
        Your topic's address, with an ending that picks out the words:
        <span className="mono verbatim settings-example">
          {'https://ntfy.sh/your-topic?tpl=1&t={{.title}}&m={{.message}}'}
        </span>
      </dd>
      <dt>Slack</dt>
      <dd>The address of an incoming webhook, as Slack gives it.</dd>
      <dt>Healthchecks</dt>
      <dd>
        The ping address, and for bad news the same with <span className="mono">/fail</span> at its end. Have
        the routine notify you of results, so that each success is a ping.
      </dd>
    </dl>
  );
}

export function Webhook({ settings }: { settings: Settings }): ReactNode {
  const usual = useAddress('webhookUrl', settings);
  const badNews = useAddress('webhookFailureUrl', settings);
  const address = usual.field.value.trim();
  const [test, setTest] = useState<{ address: string; outcome: 'sending' | 'taken' | { fault: string } }>();
  const outcome = test?.address === address ? test.outcome : undefined;

  async function sendTest(): Promise<void> {
    if (outcome === 'sending' || !(await usual.save())) return;
    setTest({ address, outcome: 'sending' });
    const reply = await call('app.testWebhook', {});
    setTest({ address, outcome: isError(reply) ? { fault: reply.error.message } : 'taken' });
  }

  return (
    <>
      <p className="soft">
        Every notice is also posted here as JSON, so that it reaches you when you are away.
      </p>
      <TextField label="Address" placeholder="https://" mono {...usual.field} />
      <TextField
        label="Address for bad news"
        hint="Optional. Failures and warnings go here instead."
        mono
        {...badNews.field}
      />
      <div className="inline">
        <Button icon={Send} isDisabled={!address} onPress={sendTest}>
          Send a test
        </Button>
        <output className="soft">
          {outcome === 'sending' && 'Sending…'}
          {outcome === 'taken' && 'The webhook took the test.'}
        </output>
      </div>
      {typeof outcome === 'object' && (
        <Callout tone="bad" role="alert">
          {outcome.fault}
        </Callout>
      )}
      <h2 className="settings-section">What to enter</h2>
      <Services />
    </>
  );
}
