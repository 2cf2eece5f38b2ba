import { addUsage, type Usage } from '../../src-shared/usage.ts';
import type { Reply } from '../runtimes/reply.ts';
import type { Runtime, Turn, TurnResult } from '../runtimes/runtime.ts';
import type { AgentSession, StoredMessage } from '../store/shapes.ts';

/** What was written and called after `before`. Of a huge reply the middle is missing, so it is left whole. */
function since(before: Reply, { output, outputChars, toolCalls = [] }: Reply): Reply {
  const from = output.length === outputChars ? before.outputChars : 0;
  const calls = toolCalls
    .filter(({ id }) => !before.toolCalls?.some((call) => call.id === id))
    .map((call) => ({ ...call, at: Math.max(0, call.at - from) }));
  return {
    output: output.slice(from),
    outputChars: outputChars - from,
    toolCalls: calls.length > 0 ? calls : undefined,
  };
}

/** An agent's turns for one message. They share a context and a process, each is judged alone, and their costs add up. */
export class AgentTurns {
  readonly #runtime: Runtime<'agent'>;
  readonly #first: Turn<'agent'>;
  readonly #job: StoredMessage['job'];
  #session: AgentSession | undefined;
  #usage: Usage | undefined;

  constructor(runtime: Runtime<'agent'>, first: Turn<'agent'>, job: StoredMessage['job']) {
    this.#runtime = runtime;
    this.#first = first;
    this.#job = job;
    this.#session = first.agent.session;
  }

  begin(): Promise<TurnResult> {
    return this.#run(this.#first);
  }

  async goOn(prompt: string): Promise<TurnResult> {
    const { agent, message, write } = this.#first;
    const recap = `You no longer have your last turn. Its request was:\n${agent.prompt}`;
    write('\n\n');
    const result = await this.#run({
      ...this.#first,
      message: { ...message, text: prompt },
      agent: { ...agent, prompt, recap: () => recap },
    });
    // Work has been done, so the message must not be delivered again.
    return result.status === 'not_started'
      ? { status: 'failed', reason: 'error', detail: result.detail }
      : result;
  }

  /** A fresh context's process ends here, so that nothing writes to a copy once it has been collected. */
  async end(): Promise<void> {
    if (this.#job)
      await this.#runtime.release?.(this.#first.agent.contextId, { mayRest: !this.#job.isFresh });
  }

  #run(turn: Turn<'agent'>): Promise<TurnResult> {
    const { agent } = turn;
    if (!this.#job) return this.#runtime.run(turn);
    const [before, spent] = [agent.reply(), this.#usage];
    return this.#runtime.run({
      ...turn,
      agent: {
        ...agent,
        isHeld: true,
        session: this.#session,
        keepSession: (session) => agent.keepSession((this.#session = session)),
        reply: () => since(before, agent.reply()),
        setUsage: (usage) => agent.setUsage((this.#usage = addUsage(spent, usage) ?? usage)),
      },
    });
  }
}
