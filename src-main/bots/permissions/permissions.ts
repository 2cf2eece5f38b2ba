import type { PermissionRequest } from '../../../src-shared/agent.ts';
import type { AgentConfig, Bot } from '../../../src-shared/bot.ts';
import { Refusal } from '../../../src-shared/errors.ts';
import { DEFAULT_PERMISSION_SECONDS, LIMITS } from '../../../src-shared/limits.ts';
import type { Message } from '../../../src-shared/message.ts';
import { excerpt, shortened } from '../../../src-shared/shortened.ts';
import type { ToolUse } from '../../runtimes/agent-turn.ts';
import { unlessAborted } from '../../host/processes/within.ts';
import { durationInWords, SECOND } from '../../host/durations.ts';
import type { Context } from '../../context.ts';
import { notify } from '../../delivery/notices.ts';
import { formatInstant } from '../../schedule/instants.ts';
import { covers, type GrantedUse, isSameSetting, settingOf } from './grants.ts';
import { surroundingsOf } from './key-stores.ts';
import { levelOf } from './levels.ts';
import { whyNotRead } from './reading.ts';

const MOST_OPEN_PER_TURN = 10;
const TITLE_CHARS = 200;
const TURN_OVER = 'the turn was over';

/** Why it is denied, or nothing when it is allowed. */
type Denial = string | undefined;

interface Asking {
  message: Message;
  /** As the turn began, which is where its agent is at work whatever has been changed since. */
  config: AgentConfig;
  use: ToolUse;
  over: AbortSignal;
}

interface Open extends Asking {
  request: PermissionRequest;
  settle(denial: Denial): void;
}

function grantedUseOf({ message: { botId, routineId = '' }, config, use }: Asking): GrantedUse {
  return { botId, routineId, tool: use.tool, input: use.input, ...settingOf(config) };
}

/** The requests that wait for the owner. They live no longer than their turn, so they are not stored. */
export class Permissions {
  readonly #context: Context;
  readonly #dataFolder: string;
  readonly #open = new Map<string, Open>();
  /** The turns in which a request went unanswered, each by the signal of its end. */
  readonly #unanswered = new WeakSet<AbortSignal>();

  constructor(context: Context, dataFolder: string) {
    this.#context = context;
    this.#dataFolder = dataFolder;
  }

  list(): PermissionRequest[] {
    return [...this.#open.values()].map(({ request }) => request);
  }

  /** `began` is the bot as its turn began. */
  async decide(began: Bot, message: Message, use: ToolUse, over: AbortSignal): Promise<Denial> {
    // Read anew, so that a change of level holds for the turn that is running.
    const bot = this.#context.live.bots.get(began.id);
    if (over.aborted || bot?.runtime.kind !== 'agent' || began.runtime.kind !== 'agent') return TURN_OVER;
    const asking = { message, config: began.runtime, use, over };
    const settled = this.#settledWithoutAsking(bot, asking);
    if (settled) return settled;
    if (this.#unanswered.has(over)) return 'nobody answered an earlier request';
    if (this.#openIn(message).length >= MOST_OPEN_PER_TURN)
      return `${MOST_OPEN_PER_TURN} other requests were already waiting`;
    return this.#ask(
      asking,
      bot.name,
      (bot.runtime.permissionSeconds ?? DEFAULT_PERMISSION_SECONDS) * SECOND,
    );
  }

  /** Inside a commit. The agent hears of it once that holds. */
  answer(id: string, answer: 'allow_once' | 'always' | 'deny'): PermissionRequest {
    const { live, journal } = this.#context;
    const open = this.#open.get(id);
    const bot = open && live.bots.get(open.request.botId);
    if (!open || !bot || levelOf(bot.runtime) !== 'ask')
      throw new Refusal(
        'not_found',
        'This request is no longer waiting: it was answered, its time ran out, or the bot’s permissions changed.',
        'id',
      );
    if (answer === 'always') this.#grant(open, bot);
    journal.afterCommit(() => {
      open.settle(answer === 'deny' ? 'you denied it' : undefined);
      this.#reconsider(bot.id);
    });
    return open.request;
  }

  /** Inside a commit. Any twin goes with it, or what was revoked would stay allowed. */
  revoke(id: string): void {
    const { grants } = this.#context.live;
    const grant = grants.get(id);
    for (const each of grant ? grants.of(grant.routineId) : [])
      if (grant && covers(each, grant, grant)) grants.delete(each.id);
  }

  /** Inside the commit that changes a bot. */
  followBot(before: Bot, after: Bot): void {
    const { live, journal } = this.#context;
    if (before.runtime.kind !== 'agent' || after.runtime.kind !== 'agent') return;
    if (!isSameSetting(settingOf(before.runtime), settingOf(after.runtime)))
      for (const grant of live.grants.all()) if (grant.botId === after.id) live.grants.delete(grant.id);
    journal.afterCommit(() => this.#reconsider(after.id));
  }

  #openIn({ id }: Message): Open[] {
    return [...this.#open.values()].filter(({ message }) => message.id === id);
  }

  /** Nothing when only the owner can say. A grant stands in for their answer, so it counts only at `ask`. */
  #settledWithoutAsking(bot: Bot, asking: Asking): Promise<Denial> | undefined {
    const level = levelOf(bot.runtime);
    if (level === 'read_only') return this.#judgeReading(bot.name, asking);
    return level === 'allow_all' || this.#isGranted(bot, asking) ? Promise.resolve(undefined) : undefined;
  }

  async #judgeReading(botName: string, { use, config, over }: Asking): Promise<Denial> {
    const judged = whyNotRead(use, surroundingsOf(config, this.#dataFolder));
    const why = await unlessAborted(over, judged);
    return over.aborted ? TURN_OVER : why && `${botName} ${why}`;
  }

  #isGranted({ runtime }: Bot, asking: Asking): boolean {
    const use = grantedUseOf(asking);
    return (
      runtime.kind === 'agent' &&
      this.#context.live.grants.of(use.routineId).some((grant) => covers(grant, use, settingOf(runtime)))
    );
  }

  /** Settles the open requests that a new level or a new grant answers. */
  #reconsider(botId: string): void {
    const bot = this.#context.live.bots.get(botId);
    for (const open of this.#open.values())
      if (bot && open.request.botId === botId) void this.#settledWithoutAsking(bot, open)?.then(open.settle);
  }

  #grant(open: Open, bot: Bot): void {
    const { live, clock, newId } = this.#context;
    const { title, kind, canAlways } = open.request;
    if (!canAlways) {
      throw new Refusal(
        'invalid_params',
        'Only a routine’s request whose whole input is known can always be allowed. Allow it once.',
        'answer',
      );
    }
    if (bot.runtime.kind !== 'agent' || !isSameSetting(settingOf(bot.runtime), settingOf(open.config))) {
      throw new Refusal(
        'conflict',
        `${bot.name} has had another program or folder since this turn began. Allow it once, or deny it.`,
        'answer',
      );
    }
    if (this.#isGranted(bot, open)) return;
    if (live.grants.size >= LIMITS.grants)
      throw new Refusal('too_large', `There can be at most ${LIMITS.grants} grants. Revoke one first.`);
    const createdAt = formatInstant(clock.now());
    live.grants.put({ id: newId('grt'), ...grantedUseOf(open), title, kind, createdAt });
  }

  #ask(asking: Asking, botName: string, patience: number): Promise<Denial> {
    const { alarm, clock, announcer, newId } = this.#context;
    const { message, use, over } = asking;
    const { botId, routineId, runId } = message;
    const id = newId('ask');
    const request: PermissionRequest = {
      id,
      botId,
      messageId: message.id,
      routineId,
      runId,
      title: excerpt(use.title, TITLE_CHARS),
      kind: use.kind,
      input: shortened(use.input, LIMITS.promptChars),
      canAlways: routineId !== undefined && use.input !== '' && use.input.length <= LIMITS.promptChars,
      deadline: formatInstant(clock.now() + patience),
    };
    return new Promise((resolve) => {
      const settle = (denial: Denial): void => {
        if (!this.#open.delete(id)) return;
        cancelDeadline();
        over.removeEventListener('abort', withdraw);
        announcer.announce({ type: 'permission.changed', id, request: null });
        resolve(denial);
      };
      const withdraw = (): void => settle('the turn ended before an answer');
      const cancelDeadline = alarm.after(patience, () => {
        this.#unanswered.add(over);
        settle(`nobody answered within ${durationInWords(patience)}`);
        for (const other of this.#openIn(message)) other.settle('nobody answered an earlier request');
      });
      over.addEventListener('abort', withdraw);
      const isCalledAlready = this.#openIn(message).length > 0;
      this.#open.set(id, { ...asking, request, settle });
      announcer.announce({ type: 'permission.changed', id, request });
      if (isCalledAlready) return;
      notify(this.#context, {
        event: 'needs_you',
        summary: `Needs you: ${botName}`,
        body: `It asks to: ${request.title}\nWith no answer in ${durationInWords(patience)}, it is denied.`,
        place: { view: 'bot', botId },
      });
    });
  }
}
