import type { PermissionRequest } from '../../src-shared/agent.ts';
import { hasEnded } from '../../src-shared/ended.ts';
import type { EndedMessage, Message } from '../../src-shared/message.ts';
import type { Notification } from '../../src-shared/protocol.ts';
import type { EndedRun, Run } from '../../src-shared/run.ts';
import { type Client, Unreachable } from '../api/socket/client.ts';
import { EXIT } from './exit-codes.ts';
import { freshOutput } from './fresh-output.ts';
import { asLine, asOutput, goOnWithoutReader, print, printRemark } from './terminal/print.ts';

/** Is shown each state of a message, in any order and any number of times. */
export type MessageViewer = (message: Message) => void;

/** Prints each message's output once, as it grows, and says what a running turn waits for. */
export function outputPrinter(): MessageViewer {
  const printed = new Map<string, number>();
  const told = new Set<string>();
  return (message) => {
    const seen = printed.get(message.id) ?? 0;
    print(asOutput(freshOutput(message, seen)));
    printed.set(message.id, Math.max(seen, message.outputChars));
    if (message.status !== 'running' || !message.detail || told.has(message.detail)) return;
    told.add(message.detail);
    printRemark(asLine(message.detail));
  };
}

/** Waits for a run to end, and gives it with its last message. */
export async function followRun(
  client: Client,
  runId: string,
  view?: MessageViewer,
): Promise<{ run: EndedRun; message?: Message }> {
  let message: Message | undefined;
  const seen = (state: Message): void => {
    if (!(message && hasEnded(message) && message.id === state.id)) message = state;
    view?.(state);
  };
  const run = await untilEnded<Run>(client, {
    toStop: `routines cancel ${runId}`,
    isOurs: (request) => request.runId === runId,
    async current() {
      const now = (await client.call('routines.getRun', { runId })).run;
      if (now.messageId) seen((await client.call('messages.get', { id: now.messageId })).message);
      return now;
    },
    pick(notification) {
      if (notification.type === 'message.changed' && notification.message.runId === runId) {
        seen(notification.message);
      }
      return notification.type === 'routine.run' && notification.run.id === runId
        ? notification.run
        : undefined;
    },
  });
  // One commit ends both, and the run's end may be told first. Routines may also be stopping, so ask only if need be.
  if (run.messageId && !(message?.id === run.messageId && hasEnded(message))) {
    seen((await client.call('messages.get', { id: run.messageId })).message);
  }
  return { run, message };
}

/** Waits for a message's turn to end. */
export function followMessage(client: Client, id: string, view?: MessageViewer): Promise<EndedMessage> {
  const seen = (message: Message): Message => {
    view?.(message);
    return message;
  };
  return untilEnded<Message>(client, {
    toStop: `routines messages.cancel '{id: "${id}"}'`,
    isOurs: (request) => request.messageId === id,
    current: async () => seen((await client.call('messages.get', { id })).message),
    pick: (notification) =>
      notification.type === 'message.changed' && notification.message.id === id
        ? seen(notification.message)
        : undefined,
  });
}

interface Followed<Item> {
  toStop: string;
  isOurs(request: PermissionRequest): boolean;
  current(): Promise<Item>;
  pick(notification: Notification): Item | undefined;
}

async function untilEnded<Item extends object>(
  client: Client,
  { toStop, isOurs, current, pick }: Followed<Item>,
): Promise<Extract<Item, { endedAt: string }>> {
  // The exit code must still be the result when the output goes to `head`.
  goOnWithoutReader();
  process.once('SIGINT', () => {
    printRemark(`\nNo longer waiting, but it goes on. To stop it: ${toStop}`);
    process.exit(EXIT.interrupted);
  });
  const ending = Promise.withResolvers<Extract<Item, { endedAt: string }> | undefined>();
  const consider = (item: Item | undefined): void => {
    if (item && hasEnded(item)) ending.resolve(item);
  };
  client.listen((notification) => consider(pick(notification)));
  const told = new Set<string>();
  const tell = (request: PermissionRequest | null): void => {
    if (!request || !isOurs(request) || told.has(request.id)) return;
    told.add(request.id);
    printRemark(asLine(`Needs you: ${request.title}. To see it and answer: routines permissions`));
  };
  client.listen((notification) => notification.type === 'permission.changed' && tell(notification.request));
  void client.closed.then(() => ending.resolve(undefined));
  // Listening comes before looking, so that nothing falls between the two.
  await client.subscribe(['routine.run', 'message.changed', 'permission.changed']);
  const [now, { requests }] = await Promise.all([current(), client.call('permissions.list', {})]);
  requests.forEach(tell);
  consider(now);
  const ended = await ending.promise;
  if (!ended) throw new Unreachable('Routines went away before the work ended.');
  return ended;
}
