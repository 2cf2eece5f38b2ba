import './permissions.css';
import { Hand } from 'lucide-react';
import { type ReactNode, useState } from 'react';
import { useNavigation } from '../app/navigation.ts';
import { Button } from '../design/Button.tsx';
import { Modal } from '../design/Modal.tsx';
import { useItem } from '../protocol/live.ts';
import { bots } from '../protocol/records.ts';
import { useRequests } from './records.ts';
import { RequestCard } from './RequestCard.tsx';
import { TOOL_KINDS } from './tool-kinds.ts';

/** The requests that the open page does not show itself. They are answered over it, so that an edit is not left. */
export function NeedsYou(): ReactNode {
  const page = useNavigation((state) => state.current);
  const requests = useRequests().filter(
    ({ botId }) => page.view !== 'home' && !(page.view === 'bot' && page.botId === botId),
  );
  const [first] = requests;
  const bot = useItem(bots, first?.botId);
  const [reviewing, setReviewing] = useState(false);
  if (!first) {
    if (reviewing) setReviewing(false);
    return null;
  }
  return (
    <div className="callout warn">
      <Hand />
      <p className="grow clip">
        <strong>Needs you:</strong> <bdi>{bot?.name}</bdi> wants to {TOOL_KINDS[first.kind].wish}
        {requests.length > 1 && `, and ${requests.length - 1} more`}
      </p>
      <Button onPress={() => setReviewing(true)}>Review</Button>
      {reviewing && (
        <Modal wide title="Needs you" onClose={() => setReviewing(false)}>
          {requests.map((request) => (
            <RequestCard key={request.id} request={request} />
          ))}
        </Modal>
      )}
    </div>
  );
}
