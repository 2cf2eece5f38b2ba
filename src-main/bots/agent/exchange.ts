import type * as acp from '@agentclientprotocol/sdk';
import type { Usage } from '../../../src-shared/usage.ts';
import type { AgentLink } from '../agent-link.ts';
import { unlessAborted, within } from '../processes/within.ts';
import { type Ending, endingIn } from './answers.ts';
import type { Audience } from './connection.ts';
import { AgentFault, modelFault, nameOf, stopFault } from './faults.ts';
import { needsNoLeave } from './own-tools.ts';
import type { Session } from './session.ts';
import { type MergedCall, ToolCalls } from './tool-calls.ts';

/** How long a stopped agent has to save its context and say what the turn cost. */
const CANCEL_MS = 2000;
/** For an agent that does not report the size of its context. */
const CHARS_PER_TOKEN = 4;
const LAST_WORDS_CHARS = 400;
const COST_DIGITS = 8;
const CURRENCY_CHARS = 20;

/** Where an exchange is shown, and who decides what the agent may do in it. */
export interface Stage extends Pick<AgentLink, 'showTool' | 'note' | 'setUsage' | 'mayUse'> {
  write(text: string): void;
  signal: AbortSignal;
  attended: boolean;
}

/** One prompt and all that the agent does about it. */
export class Exchange implements Audience {
  readonly #session: Session;
  readonly #stage: Stage;
  readonly #calls: ToolCalls;
  #usage: Usage = {};
  #chars = 0;
  #reportedContext = 0;
  #lastWords = '';
  #messageId: string | undefined;
  #lastError = '';
  #failed = false;
  #denied = false;
  #unanswerable: string | undefined;

  constructor(session: Session, stage: Stage) {
    this.#session = session;
    this.#stage = stage;
    this.#calls = new ToolCalls(session);
  }

  /** Rejects with an `AgentFault` unless the agent finished, or was stopped. */
  async send(text: string): Promise<void> {
    const { connection, state } = this.#session;
    const { signal } = this.#stage;
    this.#chars = text.length;
    connection.process.beginTurn();
    connection.audience = this;
    try {
      const asked = connection.ask((agent) =>
        agent
          .request('session/prompt', { sessionId: state.id, prompt: [{ type: 'text', text }] })
          .then(endingIn),
      );
      let response = await unlessAborted(signal, asked);
      if (signal.aborted) {
        connection.cancel(state.id);
        response = await within(CANCEL_MS, asked);
      }
      if (response) this.#judge(response);
    } finally {
      connection.audience = undefined;
      this.#settle();
    }
  }

  update(update: acp.SessionUpdate): void {
    switch (update.sessionUpdate) {
      case 'agent_message_chunk':
        return this.#say(update);
      case 'tool_call':
      case 'tool_call_update':
        return this.#show(this.#calls.merge(update), update);
      case 'notice': {
        const text = [update.title, update.description].filter(Boolean).join(' ');
        if (update.severity === 'error') this.#lastError = text;
        return this.#stage.note(text);
      }
      case 'usage_update':
        this.#reportedContext = update.used;
        return this.#charge(update.cost);
      case 'session_info_update':
        this.#failed ||= this.#session.connection.preset?.marksFailure?.(update._meta) ?? false;
    }
  }

  /** Never with an option that the agent would remember: grants are the app's to keep and to revoke. */
  async permit({ toolCall, options }: acp.RequestPermissionRequest): Promise<acp.RequestPermissionOutcome> {
    const { attended, signal } = this.#stage;
    const call = this.#calls.merge(toolCall);
    this.#show(call);
    const once = options.find(({ kind }) => kind === 'allow_once');
    if (!once) this.#unanswerable = call.title;
    const allowed =
      once && ((call.ownTool && needsNoLeave(call.ownTool, attended)) || (await this.#stage.mayUse(call)));
    this.#denied ||= !allowed;
    const option = allowed ? once : options.find(({ kind }) => kind === 'reject_once');
    return option && !signal.aborted
      ? { outcome: 'selected', optionId: option.optionId }
      : { outcome: 'cancelled' };
  }

  #say({ content, messageId }: acp.ContentChunk): void {
    const text =
      content.type === 'text'
        ? content.text
        : `\n\n(The agent sent ${content.type.replace('_', ' ')} content, which is not shown.)\n\n`;
    // Two messages in a row would otherwise run together.
    if (messageId && messageId !== this.#messageId && this.#lastWords) {
      this.#stage.write('\n\n');
      this.#lastWords = '';
    }
    this.#messageId = messageId ?? this.#messageId;
    this.#lastWords = (this.#lastWords + text).slice(-LAST_WORDS_CHARS);
    this.#chars += text.length;
    this.#stage.write(text);
  }

  #show({ id, title, kind, status, input, output }: MergedCall, update?: acp.ToolCallUpdate): void {
    if (update?.status === 'completed') this.#chars += input.length + (output?.length ?? 0);
    this.#stage.showTool({ id, title, kind, status, input: input || undefined, output });
  }

  /** What was spent between two turns falls to the later one. */
  #charge(total: acp.UsageUpdate['cost']): void {
    const session = this.#session;
    if (!total || total.amount < 0) return;
    const { amount } = total;
    const { costSoFar = 0, costAtOpen = 0 } = session.state;
    // Claude saves its total only when it ends in good order. After a kill it goes on from an earlier one.
    const before = [costSoFar, costAtOpen].find((earlier) => earlier <= amount) ?? 0;
    const cost = (this.#usage.cost ?? 0) + amount - before;
    this.#report({
      cost: Number(cost.toFixed(COST_DIGITS)),
      currency: total.currency.slice(0, CURRENCY_CHARS),
    });
    // A failed turn can report nought, whatever the total.
    if (amount === 0) return;
    session.state = { ...session.state, costSoFar: amount, ...(!session.hasCost && { costAtOpen: before }) };
    session.hasCost = true;
  }

  #report(figures: Usage | undefined): void {
    if (figures) this.#stage.setUsage((this.#usage = { ...this.#usage, ...figures }));
  }

  #judge({ stopReason, tokens }: Ending): void {
    const { preset } = this.#session.connection;
    this.#report(tokens);
    if (this.#failed) throw modelFault(preset, this.#lastError || this.#lastWords);
    // A refused prompt is left out of the context, and its recap with it.
    if (stopReason !== 'refusal') this.#session.fresh = undefined;
    if (this.#unanswerable) {
      throw new AgentFault(
        `${nameOf(preset)} asked to “${this.#unanswerable}” with no way to allow that only once, so it was denied. Do it in the agent itself.`,
      );
    }
    // Codex ends as cancelled once it is denied something. The core fails such a turn for the denial.
    const ours = stopReason === 'cancelled' && (this.#denied || this.#stage.signal.aborted);
    if (stopReason !== 'end_turn' && !ours) throw stopFault(preset, stopReason);
  }

  #settle(): void {
    for (const call of this.#calls.unfinished()) this.#show({ ...call, status: 'failed' });
    const { state } = this.#session;
    const estimate = state.contextTokens + Math.ceil(this.#chars / CHARS_PER_TOKEN);
    this.#session.state = { ...state, contextTokens: this.#reportedContext || estimate };
  }
}
