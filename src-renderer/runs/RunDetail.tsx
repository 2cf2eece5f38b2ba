import { Square } from 'lucide-react';
import { Fragment, type ReactNode } from 'react';
import { isOpen } from '../../src-shared/ended.ts';
import type { Message } from '../../src-shared/message.ts';
import type { Run } from '../../src-shared/run.ts';
import { navigate } from '../app/navigation.ts';
import { Button } from '../design/Button.tsx';
import { Callout } from '../design/states.tsx';
import { useRequests } from '../permissions/records.ts';
import { RequestCard } from '../permissions/RequestCard.tsx';
import { attempt } from '../protocol/attempt.ts';
import { useItem, useLive } from '../protocol/live.ts';
import { bots, routines } from '../protocol/records.ts';
import { WhenLoaded } from '../protocol/WhenLoaded.tsx';
import { formatBriefly, formatTime } from '../time/format.ts';
import { useViewer } from '../time/viewer.ts';
import { wallOf } from '../time/wall.ts';
import { Deliveries } from './Deliveries.tsx';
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

function RunOutput({ messageId, retried }: { messageId: string; retried: boolean }): ReactNode {
  const live = useLive(oneMessage, messageId);
  const message = useItem(live, messageId);
  const hasGate = !!useItem(routines, message?.routineId)?.gate;
  return (
    <WhenLoaded live={live}>
      {message && <Reply message={message} />}
      {message && retried && (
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
    </WhenLoaded>
  );
}

export function RunDetail({ run }: { run: Run }): ReactNode {
  const viewer = useViewer();
  const local = wallOf(run.scheduledForLocal);
  const { attempts = 1, denied = [] } = run;
  const number = attemptOf(run);
  const requests = useRequests().filter(({ runId }) => runId === run.id);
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
    <section className="run-detail" aria-label="Run">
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
        </div>
        {isOpen(run) && (
          <Button
            look="danger"
            icon={Square}
            onPress={() => attempt('routines.cancelRun', { runId: run.id })}
          >
            Cancel run
          </Button>
        )}
      </div>
      {requests.map((request) => (
        <RequestCard key={request.id} request={request} />
      ))}
      {requests.length === 0 && <Why item={run} />}
      {denied.length > 0 && (
        <Callout tone="warn">
          <strong>It was not allowed to</strong>
          <ul className="run-denied">
            {denied.map((tool, index) => (
              <li key={index}>{tool}</li>
            ))}
          </ul>
        </Callout>
      )}
      <Deliveries deliveries={run.deliveries} />
      {run.gateOutput && (
        <>
          <p className="hint">What its gate printed{number > attempts && ` in attempt ${attempts}`}</p>
          <Output text={run.gateOutput} label="Output of the gate" />
        </>
      )}
      {run.messageId && <RunOutput key={run.messageId} messageId={run.messageId} retried={attempts > 1} />}
    </section>
  );
}

/** For a run that lies beyond the pages loaded so far. */
export function DistantRunDetail({ runId }: { runId: string }): ReactNode {
  const live = useLive(oneRun, runId);
  const run = useItem(live, runId);
  return <WhenLoaded live={live}>{run && <RunDetail run={run} />}</WhenLoaded>;
}
