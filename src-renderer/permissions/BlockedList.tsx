import './permissions.css';
import { type ReactNode, useState } from 'react';
import type { Bot } from '../../src-shared/bot.ts';
import type { Blocked } from '../../src-shared/changes.ts';
import { RestingButton } from '../design/RestingButton.tsx';
import { Callout } from '../design/states.tsx';
import { attempt } from '../protocol/attempt.ts';
import { Exact } from './Exact.tsx';

const SHOWN_AT_FIRST = 4;

const KINDS = {
  host: { list: 'allowHosts', words: 'Reaching' },
  read: { list: 'allowRead', words: 'Reading' },
  write: { list: 'allowWrite', words: 'Writing' },
} as const;

interface Props {
  bot: Bot;
  blocked: Blocked[];
  /** Absent while it is still at work, or cannot be run. */
  again: (() => Promise<unknown>) | undefined;
}

/** What the sandbox kept from an agent, each with the way to let it through. */
export function BlockedList({ bot, blocked, again }: Props): ReactNode {
  const [busy, setBusy] = useState(false);
  const [inFull, setInFull] = useState(blocked.length <= SHOWN_AT_FIRST + 1);
  const { id, runtime } = bot;
  if (runtime.kind !== 'agent') return null;
  const { sandbox = {} } = runtime;

  function offer({ kind, target, allow }: Blocked): ReactNode {
    const { list } = KINDS[kind];
    if (allow === undefined) return <span className="hint">Cannot be allowed</span>;
    if (!sandbox || sandbox[list]?.includes(allow)) return <span className="hint">Allowed now</span>;
    if (!again) return null;
    const wider = { ...runtime, sandbox: { ...sandbox, [list]: [...(sandbox[list] ?? []), allow] } };
    async function allowAndRun(): Promise<void> {
      setBusy(true);
      if (await attempt('bots.update', { id, runtime: wider })) await again?.();
      setBusy(false);
    }
    return (
      <RestingButton aria-label={`Allow and run again: ${target}`} resting={busy} onPress={allowAndRun}>
        Allow and run again
      </RestingButton>
    );
  }

  return (
    <Callout tone="warn">
      <strong>The sandbox blocked</strong>
      <ul className="blocked" aria-label="Blocked">
        {(inFull ? blocked : blocked.slice(0, SHOWN_AT_FIRST)).map((one) => (
          <li key={`${one.kind} ${one.target}`}>
            <div className="grow">
              {KINDS[one.kind].words}{' '}
              <code className="mono">
                <Exact text={one.target} />
              </code>
              {one.allow !== undefined && one.allow !== one.target && (
                <p className="hint">
                  To allow it is to allow all of <Exact text={one.allow} />
                </p>
              )}
            </div>
            {offer(one)}
          </li>
        ))}
      </ul>
      {!inFull && (
        <button type="button" className="link small" onClick={() => setInFull(true)}>
          Show {blocked.length - SHOWN_AT_FIRST} more
        </button>
      )}
      {again && sandbox && blocked.some(({ allow }) => allow) && (
        <p className="hint">
          What you allow holds for all that <bdi>{bot.name}</bdi> does, until you edit the bot.
        </p>
      )}
    </Callout>
  );
}
