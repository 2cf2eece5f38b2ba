import { CircleCheck, CircleX, TriangleAlert } from 'lucide-react';
import type { ReactNode } from 'react';
import type { PermissionRequest } from '../../src-shared/agent.ts';
import { isError } from '../../src-shared/errors.ts';
import type { Routine } from '../../src-shared/routine.ts';
import { excerpt } from '../../src-shared/shortened.ts';
import { navigate } from '../app/navigation.ts';
import { LinkRow, Section } from '../design/Section.tsx';
import { RequestCard } from '../permissions/RequestCard.tsx';
import { useReply } from '../protocol/useReply.ts';
import { useViewer } from '../time/viewer.ts';
import { troubleOf } from './attention.ts';
import { ShortList } from './ShortList.tsx';
import { UnreadMark } from './unread.tsx';

const CAUSE_CHARS = 200;

function TroubleRow({ routine }: { routine: Routine }): ReactNode {
  const viewer = useViewer();
  const { id, name, failures, lastRun, lastSuccessAt, unread } = routine;
  const failed = lastRun?.status === 'failed' ? lastRun : undefined;
  const reply = useReply('messages.get', failed?.messageId ? { id: failed.messageId } : null);
  const message =
    reply && !isError(reply) && reply.message.id === failed?.messageId ? reply.message : undefined;
  // A script's last line usually says more than its exit code.
  const lastLine = message?.exitCode === undefined ? '' : message.output.trimEnd().split('\n').at(-1);
  const worked = lastSuccessAt
    ? `Last success: ${viewer.dayAndTime(lastSuccessAt)}.`
    : 'It has not worked yet.';
  return (
    <LinkRow
      lead={failures > 0 ? <CircleX className="tone-bad" /> : <TriangleAlert className="tone-warn" />}
      title={name}
      mark={<UnreadMark count={unread?.count} />}
      note={failed && viewer.dayAndTime(failed.scheduledFor)}
      text={`${troubleOf(routine)}. ${excerpt(lastLine || failed?.detail || worked, CAUSE_CHARS)}`}
      onOpen={() => navigate({ view: 'routine', routineId: id, runId: failed?.id })}
    />
  );
}

export function NeedsYou({
  requests,
  troubled,
}: {
  requests: PermissionRequest[];
  troubled: Routine[];
}): ReactNode {
  return (
    <Section title="Needs you">
      {requests.length + troubled.length === 0 && (
        <p className="inline home-calm soft">
          <CircleCheck className="tone-good" /> Nothing needs you.
        </p>
      )}
      <div className="home-requests">
        <ShortList items={requests} first={3}>
          {(request) => <RequestCard key={request.id} request={request} />}
        </ShortList>
      </div>
      <ShortList items={troubled} first={4}>
        {(routine) => <TroubleRow key={routine.id} routine={routine} />}
      </ShortList>
    </Section>
  );
}
