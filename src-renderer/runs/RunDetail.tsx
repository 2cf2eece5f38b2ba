import { Folder, Maximize2, Minimize2, Square } from 'lucide-react';
import { Fragment, type ReactNode, useState } from 'react';
import { isOpen } from '../../src-shared/ended.ts';
import type { Message } from '../../src-shared/message.ts';
import type { Run } from '../../src-shared/run.ts';
import { navigate } from '../app/navigation.ts';
import { Button, IconButton } from '../design/Button.tsx';
import { BlockedList } from '../permissions/BlockedList.tsx';
import { useRequests } from '../permissions/records.ts';
import { RequestCard } from '../permissions/RequestCard.tsx';
import { attempt } from '../protocol/attempt.ts';
import { useItem, useLive } from '../protocol/live.ts';
import { bots, routines } from '../protocol/records.ts';
import { WhenLoaded } from '../protocol/WhenLoaded.tsx';
import { CheckCard } from '../review/CheckCard.tsx';
import { Replies } from '../review/Replies.tsx';
import { ReviewBar } from '../review/ReviewBar.tsx';
import { RunChanges } from '../review/RunChanges.tsx';
import { formatBriefly, formatTime } from '../time/format.ts';
import { useViewer } from '../time/viewer.ts';
import { wallOf } from '../time/wall.ts';
import { runAgain } from './again.ts';
import { Deliveries } from './Deliveries.tsx';
import { Denied } from './Denied.tsx';
import { MessageOutput } from './MessageOutput.tsx';
import { attemptOf, durationOf, exitCodeOf, triggerOf } from './outcome.ts';
import { Output } from './Output.tsx';
import { oneMessage, oneRun } from './sources.ts';
import { Status } from './Status.tsx';
import { usageWords } from './usage.ts';
import { Why } from './Why.tsx';

function Reply({ message }: { message: Message }): ReactNode {
  const { botId, output, toolCalls, notes, quiet } = message;
  const isAgent = useItem(bots, botId)?.runtime.kind === 'agent';
  if (!output && !toolCalls?.length && !notes?.length && !quiet)
    return <p className="soft">{isOpen(message) ? 'No output yet.' : 'No output.'}</p>;
  return <MessageOutput message={message} isAgent={isAgent} />;
}

function RunOutput({ message, retried }: { message: Message; retried: boolean }): ReactNode {
  const hasGate = !!useItem(routines, message.routineId)?.gate;
  return (
    <>
      <Reply message={message} />
      {retried && (
        <p className="hint">
          {hasGate ? 'Any earlier attempt that got past its gate is' : 'The earlier attempts are'} in{' '}
          <button
            type="button"
            className="link"
            onClick={() => navigate({ view: 'bot', botId: message.botId })}
          >
            the bot’s conversation
          </button>
          .
        </p>
      )}
    </>
  );
}

function Heading({ run, children }: { run: Run; children: ReactNode }): ReactNode {
  const viewer = useViewer();
  const local = wallOf(run.scheduledForLocal);
  const number = attemptOf(run);
  const duration = durationOf(run);
  const facts = [
    viewer.dayAndTime(run.scheduledFor) +
      (local === viewer.wall(run.scheduledFor) ? '' : ` (${formatTime(local)} in its zone)`),
    run.status !== 'skipped' && triggerOf(run),
    run.startedAt &&
      viewer.time(run.startedAt) !== viewer.time(run.scheduledFor) &&
      `Started ${formatBriefly(viewer.wall(run.startedAt), viewer.wall(run.scheduledFor))}`,
    duration && `Took ${duration}`,
    number > 1 && `Attempt ${number}`,
    exitCodeOf(run),
    usageWords(run.usage),
  ];
  return (
    <div className="inline">
      <div className="grow">
        <h2 aria-live="polite">
          <Status status={run.status} />
        </h2>
        <p className="hint run-facts">
          {facts.filter(Boolean).map((fact, index) => (
            <Fragment key={index}>
              {index > 0 && ' · '}
              <span>{fact}</span>
            </Fragment>
          ))}
        </p>
        {run.folder && (
          <p className="marked hint">
            <Folder aria-label="Folder" />
            <bdi>{run.folder}</bdi>
          </p>
        )}
      </div>
      {isOpen(run) && (
        <Button look="danger" icon={Square} onPress={() => attempt('routines.cancelRun', { runId: run.id })}>
          Cancel run
        </Button>
      )}
      {children}
    </div>
  );
}

function Detail({ run }: { run: Run }): ReactNode {
  const { attempts = 1, blocked, check, changes, replyIds } = run;
  const routine = useItem(routines, run.routineId);
  const live = useLive(oneMessage, run.messageId ?? '');
  const message = useItem(live, run.messageId);
  // The routine may have another bot by now.
  const bot = useItem(bots, message?.botId ?? routine?.botId);
  const requests = useRequests().filter(
    ({ runId, messageId }) => runId === run.id && !replyIds?.includes(messageId),
  );
  const [scroller, setScroller] = useState<HTMLElement | null>(null);
  const [filling, setFilling] = useState(false);
  const onlyDenied = run.status === 'failed' && run.reason === 'denied' && !!run.denied?.length;
  const canReply = bot?.runtime.kind === 'agent' && !bot.archived && !!message?.startedAt;
  const canRunAgain = !isOpen(run) && !routine?.archived && bot?.id === routine?.botId;
  return (
    <section className={filling && changes ? 'run-pane filling' : 'run-pane'} aria-label="Run">
      <div ref={setScroller} className={changes || check || replyIds ? 'run-detail long' : 'run-detail'}>
        <Heading run={run}>
          {changes && (
            <IconButton
              icon={filling ? Minimize2 : Maximize2}
              label={filling ? 'Show the other runs' : 'Fill the page'}
              onPress={() => setFilling(!filling)}
            />
          )}
        </Heading>
        {requests.map((request) => (
          <RequestCard key={request.id} request={request} />
        ))}
        {requests.length === 0 && !onlyDenied && <Why item={run} />}
        <Denied run={run} routine={routine} />
        {bot && !!blocked?.length && (
          <BlockedList bot={bot} blocked={blocked} again={canRunAgain ? () => runAgain(run) : undefined} />
        )}
        <Deliveries deliveries={run.deliveries} />
        {run.gateOutput && (
          <>
            <p className="hint">
              What its gate printed{attemptOf(run) > attempts && ` in attempt ${attempts}`}
            </p>
            <Output text={run.gateOutput} label="Output of the gate" />
          </>
        )}
        {run.messageId && (
          <WhenLoaded live={live}>
            {message && <RunOutput message={message} retried={attempts > 1} />}
          </WhenLoaded>
        )}
        {bot && <Replies bot={bot} ids={replyIds} />}
        {check && <CheckCard check={check} />}
        {changes && <RunChanges run={run} changes={changes} scroller={scroller} />}
      </div>
      {!isOpen(run) && (changes || canReply) && <ReviewBar run={run} canReply={canReply} />}
    </section>
  );
}

export function RunDetail({ run }: { run: Run }): ReactNode {
  // What was typed, opened or refused for one run is nothing to the next.
  return <Detail key={run.id} run={run} />;
}

/** For a run that lies beyond the pages loaded so far. */
export function DistantRunDetail({ runId }: { runId: string }): ReactNode {
  const live = useLive(oneRun, runId);
  const run = useItem(live, runId);
  return <WhenLoaded live={live}>{run && <RunDetail run={run} />}</WhenLoaded>;
}
