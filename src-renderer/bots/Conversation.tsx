import { MessageSquare } from 'lucide-react';
import { type ReactNode, useRef, useState } from 'react';
import { Virtuoso, type VirtuosoHandle } from 'react-virtuoso';
import type { Bot } from '../../src-shared/bot.ts';
import { unwrap } from '../../src-shared/errors.ts';
import type { Message } from '../../src-shared/message.ts';
import { Empty } from '../design/states.tsx';
import { call, on } from '../protocol/call.ts';
import { type Source, useLive, useSorted } from '../protocol/live.ts';
import { oldestFirst } from '../protocol/order.ts';
import { WhenLoaded } from '../protocol/WhenLoaded.tsx';
import { Composer } from './Composer.tsx';
import { Turn } from './Turn.tsx';

const MESSAGES_PER_PAGE = 30;
const ORDER = oldestFirst('createdAt');
/** The list keeps its place as older pages arrive by counting down from here, and cannot count below zero. */
const FIRST_INDEX = 100_000_000;
/** This near the end, the reader is taken to be following the conversation. */
const FOLLOW_PX = 40;

function messagesOf(botId: string): Source<Message> {
  return {
    pageSize: MESSAGES_PER_PAGE,
    listen: (report) =>
      on('message.changed', ({ message }) => message.botId === botId && report(message.id, message)),
    fetch: async (page) => unwrap(await call('messages.list', { botId, ...page })).messages,
  };
}

function Turns({
  bot,
  messages,
  onStart,
}: {
  bot: Bot;
  messages: Message[];
  onStart: () => void;
}): ReactNode {
  const list = useRef<VirtuosoHandle>(null);
  const scrolled = useRef({ top: 0, following: true });
  const [anchor] = useState(messages[0]?.id);
  return (
    <Virtuoso
      ref={list}
      className="list"
      // oxlint-disable-next-line jsx-a11y/prefer-tag-over-role -- the list renders its own element
      role="region"
      aria-label="Conversation"
      data={messages}
      firstItemIndex={FIRST_INDEX - messages.findIndex(({ id }) => id === anchor)}
      initialTopMostItemIndex={{ index: 'LAST', align: 'end' }}
      startReached={onStart}
      // Only moving up ends the following: a turn that grows also leaves the end out of view for a moment.
      onScroll={({ currentTarget: { scrollHeight, scrollTop: top, clientHeight } }) => {
        const atEnd = scrollHeight - top - clientHeight < FOLLOW_PX;
        scrolled.current = {
          top,
          following: atEnd || (scrolled.current.following && top >= scrolled.current.top),
        };
      }}
      totalListHeightChanged={(height) => {
        if (scrolled.current.following) requestAnimationFrame(() => list.current?.scrollTo({ top: height }));
      }}
      computeItemKey={(_, message) => message.id}
      itemContent={(_, message) => <Turn bot={bot} message={message} />}
    />
  );
}

export function Conversation({ bot }: { bot: Bot }): ReactNode {
  const live = useLive(messagesOf, bot.id);
  const messages = useSorted(live, ORDER);
  // Sending opens the list afresh, at its end, wherever the reader had scrolled to.
  const [sent, setSent] = useState(0);
  return (
    <>
      <WhenLoaded live={live}>
        {messages.length === 0 ? (
          <Empty
            icon={MessageSquare}
            title="No messages yet"
            text="What you and your routines send this bot appears here, with how it went."
          />
        ) : (
          <Turns key={sent} bot={bot} messages={messages} onStart={live.load} />
        )}
      </WhenLoaded>
      {!bot.archived && <Composer bot={bot} onSent={() => setSent((count) => count + 1)} />}
    </>
  );
}
