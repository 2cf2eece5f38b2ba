import { FlaskConical } from 'lucide-react';
import { type ReactNode, useEffect, useRef, useState } from 'react';
import type { AgentTest } from '../../../src-shared/agent.ts';
import { isError, type ProtocolError } from '../../../src-shared/errors.ts';
import { RestingButton } from '../../design/RestingButton.tsx';
import { Select } from '../../design/fields.tsx';
import { Callout } from '../../design/states.tsx';
import { call } from '../../protocol/call.ts';
import { Status } from '../../runs/Status.tsx';
import { readRuntime, sandboxOf } from './bot-form.ts';
import type { SectionProps } from './section.ts';

/** A list cannot have an empty key, and an agent may well call one of its own models "default". */
const OWN_CHOICE = { id: '\0', label: 'Let the agent choose' };

interface Trial {
  /** What was tried. A result is shown only while the form still says the same. */
  setUp: string;
  prompt: boolean;
  result?: AgentTest;
}

/** The Test button, and the models that the agent offers once it has been started. */
export function AgentTrial({
  form,
  errors,
  onChange,
  onRefusal,
}: SectionProps & { onRefusal: (error: ProtocolError) => void }): ReactNode {
  const program = JSON.stringify([form.command, form.args]);
  const setUp = JSON.stringify([program, form.cwd, form.env, form.secrets, form.model, sandboxOf(form)]);
  const [latest, setLatest] = useState<Trial>();
  const [offers, setOffers] = useState<Record<string, AgentTest['models']>>({});
  const trial = latest?.setUp === setUp ? latest : undefined;
  const busy = !!trial && !trial.result;
  const models = offers[program] ?? [];

  const outcome = useRef<HTMLDivElement>(null);

  useEffect(() => {
    // Not if the person has gone on to another field while the agent started.
    if (latest && outcome.current?.parentElement?.matches(':focus-within'))
      outcome.current.scrollIntoView({ block: 'nearest' });
  }, [latest]);

  async function start(prompt: boolean): Promise<void> {
    const runtime = readRuntime(form);
    if (isError(runtime)) return onRefusal(runtime.error);
    if (runtime.kind !== 'agent') return;
    const begun = { setUp, prompt };
    setLatest(begun);
    const reply = await call('agents.test', { runtime, secrets: form.secrets, prompt });
    setLatest((now) => (now !== begun ? now : isError(reply) ? undefined : { ...begun, result: reply }));
    if (isError(reply)) onRefusal(reply.error);
    else if (reply.models.length > 0) setOffers((known) => ({ ...known, [program]: reply.models }));
  }

  const unlisted = form.model && !models.some(({ id }) => id === form.model);
  return (
    <div className="field">
      <div className="model-line">
        <Select
          label="Model"
          options={[
            OWN_CHOICE,
            ...(unlisted ? [{ id: form.model, label: form.model }] : []),
            ...models.map(({ id, name }) => ({ id, label: name })),
          ]}
          value={form.model || OWN_CHOICE.id}
          error={errors['runtime.model']}
          onChange={(id) => onChange({ model: id === OWN_CHOICE.id ? '' : id })}
        />
        <RestingButton resting={busy} onPress={() => start(false)}>
          List models
        </RestingButton>
        <RestingButton icon={FlaskConical} resting={busy} onPress={() => start(true)}>
          Test
        </RestingButton>
      </div>
      <div ref={outcome} aria-live="polite">
        <Outcome trial={trial} />
      </div>
    </div>
  );
}

function Outcome({ trial }: { trial: Trial | undefined }): ReactNode {
  if (!trial) return <p className="hint">Test starts the agent and sends its model one short message.</p>;
  const { prompt, result } = trial;
  if (!result) return <Status status="running" />;
  if (result.ok && !prompt) {
    const names = result.models.map(({ name }) => name).join(', ');
    return <p className="hint">{names ? `It offers ${names}.` : 'This agent offers no choice of model.'}</p>;
  }
  return (
    <Callout tone={result.ok ? 'info' : 'bad'}>
      <strong>{result.ok ? 'It works' : 'It does not work yet'}</strong>
      <p className="verbatim">{result.detail}</p>
    </Callout>
  );
}
