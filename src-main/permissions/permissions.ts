import type { PermissionRequest } from '../../src-shared/agent.ts';
import { Refusal } from '../../src-shared/errors.ts';
import { DEFAULT_PERMISSION_SECONDS, LIMITS } from '../../src-shared/limits.ts';
import type { Message } from '../../src-shared/message.ts';
import { excerpt, shortened } from '../../src-shared/shortened.ts';
import type { ToolUse } from '../bots/agent-link.ts';
import { durationInWords, SECOND } from '../clock/durations.ts';
import type { Context } from '../context.ts';
import { notify } from '../notices/notices.ts';
import { formatInstant } from '../schedule/instants.ts';
import { levelOf, rule } from './levels.ts';

const MOST_OPEN_PER_TURN = 10;
const TITLE_CHARS = 200;

interface Open {
  request: PermissionRequest;
  tool: string;
  /** With why it was denied, or nothing when it was allowed. */
  settle(denial: string | undefined): void;
}

/** The requests that wait for the owner. They live no longer than their turn, so they are not stored. */
export class Permissions {
  readonly #context: Context;
  readonly #open = new Map<string, Open>();

  constructor(context: Context) {
    this.#context = context;
  }

  list(): PermissionRequest[] {
    return [...this.#open.values()].map(({ request }) => request);
  }

  /** Resolves with why it is denied, or with nothing when it is allowed. */
  async decide(message: Message, use: ToolUse, over: AbortSignal): Promise<string | undefined> {
    const { live } = this.#context;
    // Read anew, so that a change of level holds for the turn that is running.
    const bot = live.bots.get(message.botId);
    if (over.aborted || bot?.runtime.kind !== 'agent') return 'the turn was over';
    const granted = live.grants
      .of(message.routineId ?? '')
      .some(({ botId, tool, input }) => botId === bot.id && tool === use.tool && input === use.input);
    const ruling = rule(levelOf(bot.runtime) ?? 'ask', use.kind, granted);
    if (ruling !== 'ask') return ruling === 'allow' ? undefined : `${bot.name} may only read`;
    if (this.list().filter(({ messageId }) => messageId === message.id).length >= MOST_OPEN_PER_TURN) {
      return `${MOST_OPEN_PER_TURN} other requests were already waiting`;
    }
    return this.#ask(
      message,
      bot.name,
      use,
      (bot.runtime.permissionSeconds ?? DEFAULT_PERMISSION_SECONDS) * SECOND,
      over,
    );
  }

  /** Inside a commit. The agent hears of it once that holds. */
  answer(id: string, answer: 'allow_once' | 'always' | 'deny'): PermissionRequest {
    const open = this.#open.get(id);
    if (!open)
      throw new Refusal(
        'not_found',
        'This request is no longer waiting: it was answered, or its time ran out.',
        'id',
      );
    if (answer === 'always') this.#grant(open);
    this.#context.journal.afterCommit(() => open.settle(answer === 'deny' ? 'you denied it' : undefined));
    return open.request;
  }

  #grant({ request: { botId, routineId, title, kind, input, canAlways }, tool }: Open): void {
    const { live, clock, newId } = this.#context;
    if (!canAlways || !routineId) {
      throw new Refusal(
        'invalid_params',
        'Only a routine’s request whose whole input is known can always be allowed. Allow it once.',
        'answer',
      );
    }
    if (live.grants.size >= LIMITS.grants)
      throw new Refusal('too_large', `There can be at most ${LIMITS.grants} grants. Revoke one first.`);
    live.grants.put({
      id: newId('grt'),
      botId,
      routineId,
      title,
      kind,
      tool,
      input,
      createdAt: formatInstant(clock.now()),
    });
  }

  #ask(
    message: Message,
    botName: string,
    use: ToolUse,
    patience: number,
    over: AbortSignal,
  ): Promise<string | undefined> {
    const { alarm, clock, announcer, newId } = this.#context;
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
      const settle = (denial: string | undefined): void => {
        if (!this.#open.delete(id)) return;
        cancelDeadline();
        over.removeEventListener('abort', withdraw);
        announcer.announce({ type: 'permission.changed', id, request: null });
        resolve(denial);
      };
      const withdraw = (): void => settle('the turn ended before an answer');
      const cancelDeadline = alarm.after(patience, () =>
        settle(`nobody answered within ${durationInWords(patience)}`),
      );
      over.addEventListener('abort', withdraw);
      this.#open.set(id, { request, tool: use.tool, settle });
      announcer.announce({ type: 'permission.changed', id, request });
      notify(this.#context, {
        event: 'needs_you',
        summary: `Needs you: ${botName}`,
        body: `It asks to: ${request.title}\nWith no answer in ${durationInWords(patience)}, it is denied.`,
        place: { view: 'bot', botId },
      });
    });
  }
}
