import './permissions.css';
import { ShieldCheck } from 'lucide-react';
import { type ReactNode, useState } from 'react';
import type { Grant } from '../../src-shared/agent.ts';
import { Button } from '../design/Button.tsx';
import { Modal } from '../design/Modal.tsx';
import { attempt } from '../protocol/attempt.ts';
import { useItem, useSorted } from '../protocol/live.ts';
import { newestFirst } from '../protocol/order.ts';
import { routines } from '../protocol/records.ts';
import { useViewer } from '../time/viewer.ts';
import { grants } from './records.ts';
import { TOOL_KINDS } from './tool-kinds.ts';
import { ToolText } from './ToolText.tsx';

const ORDER = newestFirst('createdAt');
const PER_PAGE = 30;

function GrantRow({ grant }: { grant: Grant }): ReactNode {
  const { id, routineId, kind, tool, input, folder, createdAt } = grant;
  const routine = useItem(routines, routineId);
  const viewer = useViewer();
  return (
    <li className="grant">
      <div className="inline">
        <div className="grow">
          <p className="label">
            <bdi>{routine?.name ?? 'A routine'}</bdi> may {TOOL_KINDS[kind].wish}
          </p>
          <p className="hint">
            <bdi>{tool}</bdi> · {viewer.dayAndTime(createdAt)}
            {folder && (
              <>
                {' '}
                · in <bdi>{folder}</bdi>
              </>
            )}
          </p>
        </div>
        <Button look="danger" onPress={() => attempt('permissions.revoke', { id })}>
          Revoke
        </Button>
      </div>
      <ToolText label="What is allowed" text={input} />
    </li>
  );
}

/** What a bot's routines are always allowed. Nothing shows while there is none. */
export function Grants({ botId }: { botId: string }): ReactNode {
  const own = useSorted(grants, ORDER).filter((grant) => grant.botId === botId);
  const [shown, setShown] = useState(0);
  return (
    <>
      {own.length > 0 && (
        <Button look="quiet" icon={ShieldCheck} onPress={() => setShown(PER_PAGE)}>
          {own.length} always allowed
        </Button>
      )}
      {shown > 0 && (
        <Modal wide title="Always allowed" onClose={() => setShown(0)}>
          <p className="soft">
            {own.length > 0
              ? 'Each holds for one routine, one tool and exactly this input. Once it is revoked, or the bot has another program or folder, you are asked again.'
              : 'Nothing is always allowed any more.'}
          </p>
          <ul>
            {own.slice(0, shown).map((grant) => (
              <GrantRow key={grant.id} grant={grant} />
            ))}
          </ul>
          {own.length > shown && <Button onPress={() => setShown(shown + PER_PAGE)}>Show older</Button>}
        </Modal>
      )}
    </>
  );
}
