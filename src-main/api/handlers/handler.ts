import { Refusal } from '../../../src-shared/errors.ts';
import type { MethodName, METHODS, ParsedParams, Result } from '../../../src-shared/protocol.ts';
import type { Status } from '../../../src-shared/status.ts';
import type { Courier } from '../../bots/courier.ts';
import type { AgentRuntime } from '../../runtimes/agent/agent-runtime.ts';
import type { Context } from '../../context.ts';
import type { Perform } from '../../triggers/deferred/actions.ts';
import type { LoginItem } from '../../host/ports.ts';
import { parseInstant } from '../../schedule/instants.ts';
import type { History } from '../../store/history.ts';
import type { Keeper } from '../../store/keeper.ts';
import type { PageQuery } from '../../store/ledger.ts';
import type { Caller } from '../api.ts';

const USUAL_PAGE = 50;

/** What handlers can reach. */
export interface Desk extends Context {
  courier: Courier;
  agents: Pick<AgentRuntime, 'presets' | 'test'>;
  /** The login shell's environment. */
  environment(): Promise<NodeJS.ProcessEnv>;
  keeper: Keeper;
  history: History;
  perform: Perform;
  loginItem: LoginItem | undefined;
  about: Pick<Status, 'owner' | 'home' | 'startedAt'>;
}

/** What is left to do once a change is committed. */
export interface Applied<Reply> {
  /** Work outside the state. The reply waits for it, and fails with it. */
  effect?: () => Promise<void>;
  /** Read after the commit, so that a reply is never older than the notifications that went out before it. */
  reply: () => Reply;
}

export type Handler<Name extends MethodName> = (
  desk: Desk,
  params: ParsedParams<Name>,
  caller: Caller,
) => (typeof METHODS)[Name]['kind'] extends 'read'
  ? Result<Name> | Promise<Result<Name>>
  : Applied<Result<Name>>;

export type Handlers<Namespace extends string> = {
  [Name in Extract<MethodName, `${Namespace}.${string}`>]: Handler<Name>;
};

export const NOTHING_TO_SAY = { reply: (): Record<string, never> => ({}) };

export function pageOf(
  { zones }: Desk,
  parent: string | undefined,
  page: { before?: string; limit?: number },
): PageQuery {
  const { before, limit = USUAL_PAGE } = page;
  const isId = before === undefined || /^[a-z]{3}_/.test(before);
  return { parent, limit, before: isId ? before : parseInstant(before, zones.computer(), 'before') };
}

/** Stops a running turn, and waits until that is on record. */
export async function stopTurn({ courier }: Desk, messageId: string): Promise<void> {
  if (await courier.stop(messageId, 'cancelled')) return;
  throw new Refusal(
    'storage',
    'It was stopped, but that cannot be saved yet. It will show once the disk allows.',
  );
}
