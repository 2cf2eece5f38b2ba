import type { ToolCall } from '../../src-shared/agent.ts';
import { LIMITS } from '../../src-shared/limits.ts';
import type { Message } from '../../src-shared/message.ts';
import { shortened } from '../../src-shared/shortened.ts';
import { BoundedOutput } from './output.ts';

const MOST_LINES = 20;

export type TurnSoFar = Pick<
  Message,
  'output' | 'outputChars' | 'toolCalls' | 'notes' | 'denied' | 'usage' | 'freshStart'
>;

/** All that a turn has shown so far, in bounded memory. */
export class TurnLog {
  readonly #output = new BoundedOutput();
  readonly #toolCalls = new Map<string, ToolCall>();
  readonly #onChange: () => void;
  #rest: Pick<TurnSoFar, 'notes' | 'denied' | 'usage' | 'freshStart'> = {};

  constructor(onChange: () => void) {
    this.#onChange = onChange;
  }

  write(text: string): void {
    this.#output.write(text);
    this.#onChange();
  }

  showTool({ id, title, input, output, ...call }: Omit<ToolCall, 'at'>): void {
    const short = (text: string): string => shortened(text, LIMITS.toolTextChars);
    const at = this.#toolCalls.get(id)?.at ?? this.#output.chars;
    this.#toolCalls.set(id, {
      ...call,
      id: short(id),
      title: short(title),
      input: input && short(input),
      output: output && short(output),
      at,
    });
    const [oldest = ''] = this.#toolCalls.keys();
    if (this.#toolCalls.size > LIMITS.toolCallsPerTurn) this.#toolCalls.delete(oldest);
    this.#onChange();
  }

  add(list: 'notes' | 'denied', line: string): void {
    const lines = new Set(this.#rest[list]).add(shortened(line, LIMITS.toolTextChars));
    this.set({ [list]: [...lines].slice(0, MOST_LINES) });
  }

  set(fields: Pick<TurnSoFar, 'usage' | 'freshStart'>): void {
    this.#rest = { ...this.#rest, ...fields };
    this.#onChange();
  }

  read(): TurnSoFar {
    return {
      ...this.#output.read(),
      ...this.#rest,
      ...(this.#toolCalls.size > 0 && { toolCalls: [...this.#toolCalls.values()] }),
    };
  }
}
