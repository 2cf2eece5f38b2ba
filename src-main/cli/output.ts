/** Prints a turn's output with nothing left out, though a message itself holds only the start and the end. */
import { hasEnded } from '../../src-shared/ended.ts';
import type { Message } from '../../src-shared/message.ts';
import { isAbridged, outputPages, type ReadPage, wholeOutput } from '../../src-shared/output.ts';
import { type Requests, Unreachable } from '../api/socket/client.ts';
import { asLine, asOutput, print, printRemark } from './terminal/print.ts';

/** This much of a line that has not ended is read again, to see whether a carriage return has replaced it. */
const COMPARED_CHARS = 4096;
const ERASE_LINE = '\u001B[K';

function pagesFrom(client: Requests): ReadPage {
  return (params) => client.call('messages.output', params);
}

/** For `--json`. */
export async function withWholeOutput<Given extends Message>(
  client: Requests,
  message: Given,
): Promise<Given> {
  return { ...message, output: await wholeOutput(pagesFrom(client), message) };
}

/** Prints what is there now, and ends its last line. */
export async function printOutput(client: Requests, { id }: Message): Promise<void> {
  let last = '\n';
  for await (const page of outputPages(pagesFrom(client), id)) {
    print(asOutput(page));
    last = page.at(-1) ?? last;
  }
  if (last !== '\n') print('\n');
}

/** How far an output has been printed. All before `lineStart` is final, and the line from there may yet change. */
export interface Printed {
  lineStart: number;
  end: number;
  /** What lies just before `end` in that line. */
  lineEnd: string;
}

/** Writes what has come since `printed`, and moves that on. A line that was replaced is written again after a `\r`. */
export async function writeNewOutput(
  read: (from: number) => ReturnType<ReadPage>,
  printed: Printed,
  write: (text: string) => void,
): Promise<void> {
  for (;;) {
    const { lineStart, lineEnd } = printed;
    const from = printed.end - lineEnd.length;
    const { text, next, outputChars } = await read(from);
    const end = next ?? outputChars;
    // A middle that was not kept ends the page early, or comes as a mark of another length.
    const meetsGap = end >= from && (text.length !== end - from || (next !== null && next <= printed.end));
    if (meetsGap && lineEnd !== '') {
      printed.lineEnd = '';
      continue;
    }
    if (!text.startsWith(lineEnd)) {
      write('\r');
      Object.assign(printed, { end: lineStart, lineEnd: '' });
      continue;
    }
    write(text.slice(lineEnd.length));
    const line = text.slice(text.lastIndexOf('\n') + 1);
    if (line !== text) printed.lineStart = end - line.length;
    printed.end = end;
    // Half of an emoji cannot be asked for.
    printed.lineEnd = line.slice(-COMPARED_CHARS).replace(/^\p{Cs}/u, '');
    if (next === null) return;
  }
}

/** Prints each message's output once, as it grows, and says what a running turn waits for. */
export class OutputPrinter {
  readonly #client: Requests;
  readonly #printed = new Map<string, Printed>();
  /** The states that wait to be printed, of which only the latest of each message matters. */
  readonly #waiting = new Map<string, Message>();
  readonly #ended = new Set<string>();
  readonly #told = new Set<string>();
  #work = Promise.resolve();
  #failure: unknown;

  constructor(client: Requests) {
    this.#client = client;
  }

  /** Takes each state of a message, in any order and any number of times. */
  show(message: Message): void {
    if (this.#ended.has(message.id)) return;
    if (hasEnded(message)) this.#ended.add(message.id);
    if (!this.#waiting.has(message.id)) this.#work = this.#work.then(() => this.#print(message.id));
    this.#waiting.set(message.id, message);
  }

  /** Says once what the work waits for. */
  tell(detail: string): void {
    if (!this.#told.has(detail)) this.#work = this.#work.then(() => printRemark(asLine(detail)));
    this.#told.add(detail);
  }

  /** Resolves when all that was shown has been printed. */
  async finish(): Promise<void> {
    await this.#work;
    // The result is known, and is what the exit code must give.
    if (this.#failure instanceof Unreachable)
      printRemark('Routines went away before all of the output was read. For the rest: routines output');
    else if (this.#failure) throw this.#failure;
  }

  async #print(id: string): Promise<void> {
    const message = this.#waiting.get(id);
    this.#waiting.delete(id);
    if (!message || message.status === 'pending') return;
    const printed = this.#printed.get(id) ?? { lineStart: 0, end: 0, lineEnd: '' };
    this.#printed.set(id, printed);
    const { output, outputChars } = message;
    // A turn also ends because Routines is stopping, so ask only if need be.
    const isAtHand = hasEnded(message) && !isAbridged(message);
    try {
      await writeNewOutput(
        async (from) =>
          isAtHand
            ? { text: output.slice(from), next: null, outputChars }
            : pagesFrom(this.#client)({ id, from }),
        printed,
        (text) => print(text === '\r' && process.stdout.isTTY ? text + ERASE_LINE : asOutput(text)),
      );
      this.#failure = undefined;
    } catch (error) {
      this.#failure = error;
    }
    if (message.status === 'running' && message.detail) this.tell(message.detail);
  }
}
