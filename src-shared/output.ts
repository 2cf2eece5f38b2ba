import { LIMITS } from './limits.ts';
import type { Message } from './message.ts';
import type { Params, Result } from './protocol.ts';

export type ReadPage = (params: Params<'messages.output'>) => Promise<Result<'messages.output'>>;

/** Whether `message.output` is only the start and the end of what `messages.output` has. */
export function isAbridged({ outputChars, outputDropped }: Message): boolean {
  return !outputDropped && outputChars > LIMITS.outputHeadChars + LIMITS.outputTailChars;
}

/** All that is kept of a message's output. Of a running turn it gives what is there now, and does not chase the rest. */
export async function* outputPages(read: ReadPage, id: string, limit?: number): AsyncGenerator<string> {
  let end = Infinity;
  for (let from: number | null = 0; from !== null && from < end;) {
    const { text, next, outputChars } = await read({ id, from, limit });
    yield text;
    end = Math.min(end, outputChars);
    from = next;
  }
}

export async function wholeOutput(read: ReadPage, message: Message): Promise<string> {
  if (!isAbridged(message)) return message.output;
  let whole = '';
  for await (const page of outputPages(read, message.id)) whole += page;
  return whole;
}
