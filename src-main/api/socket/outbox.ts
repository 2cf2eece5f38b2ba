import type { Socket } from 'node:net';
import { setImmediate as nextTurn } from 'node:timers/promises';
import { SOCKET_LIMITS } from './socket-limits.ts';

/** A socket reports only whole writes, so a long line goes in pieces to show that its client is reading. */
const PIECE_BYTES = 64 * 1024;
/** About what a queued buffer costs beyond its bytes. Without it, tiny replies could fill memory uncounted. */
const PIECE_OVERHEAD_BYTES = 128;
/** Of a long reply this much is made at a time, which takes a few milliseconds. */
const PART_CHARS = 256 * 1024;

export function toLine(value: object): Buffer {
  return Buffer.from(`${JSON.stringify(value)}\n`);
}

/** The line that `toLine` would give, in short texts. Only the lists and texts at the top of a reply can be huge. */
function* partsOf(reply: object): Generator<string> {
  yield '{';
  const fields = Object.entries(reply).filter(([, value]) => value !== undefined);
  for (const [index, [name, value]] of fields.entries()) {
    yield `${index > 0 ? ',' : ''}${JSON.stringify(name)}:`;
    if (Array.isArray(value)) {
      yield '[';
      for (const [place, item] of value.entries()) yield `${place > 0 ? ',' : ''}${JSON.stringify(item)}`;
      yield ']';
    } else if (typeof value === 'string') {
      yield '"';
      // A character that is cut in two becomes a pair of escapes, which JSON reads as that character.
      for (let start = 0; start < value.length; start += PART_CHARS)
        yield JSON.stringify(value.slice(start, start + PART_CHARS)).slice(1, -1);
      yield '"';
    } else yield JSON.stringify(value);
  }
  yield '}\n';
}

/** What one client has yet to read. */
export class Outbox {
  readonly #socket: Socket;
  readonly #onStall: () => void;
  #pieces: Buffer[] = [];
  #bytes = 0;
  /** Notifications that wait for the reply that is being made. */
  #held: { lines: Buffer[]; bytes: number } | undefined;
  #movedAt = 0;
  #stall: NodeJS.Timeout | undefined;
  #room: PromiseWithResolvers<void> | undefined;
  #ending = false;

  constructor(socket: Socket, onStall: () => void) {
    this.#socket = socket;
    this.#onStall = onStall;
    socket.on('drain', () => this.#flush());
    socket.on('close', () => this.discard());
  }

  get bytes(): number {
    return this.#bytes + (this.#held?.bytes ?? 0);
  }

  /** When the client last took something, on the monotonic clock. */
  get movedAt(): number {
    return this.#movedAt;
  }

  /** Set while the client is too far behind to be given more work. */
  get room(): Promise<void> | undefined {
    return this.#room?.promise;
  }

  sendNotification(line: Buffer): void {
    if (!this.#held) return this.#send(line);
    this.#held.lines.push(line);
    this.#held.bytes += line.length + PIECE_OVERHEAD_BYTES;
  }

  /** From now until the next reply is out. */
  holdNotifications(): void {
    this.#held ??= { lines: [], bytes: 0 };
  }

  /** A long one is made as the client reads it, so it is never held whole, and other work runs between its parts. */
  async sendReply(reply: object, onSent: () => void): Promise<void> {
    let text = '';
    for (const part of partsOf(reply)) {
      if ((text += part).length < PART_CHARS) continue;
      this.holdNotifications();
      this.#send(Buffer.from(text));
      text = '';
      onSent();
      await this.room;
      await nextTurn();
      if (!this.#socket.writable) return;
    }
    const held = this.#held?.lines ?? [];
    this.#held = undefined;
    for (const line of [Buffer.from(text), ...held]) this.#send(line);
    onSent();
  }

  /** Closes the connection once everything is out. */
  end(): void {
    this.#ending = true;
    this.#flush();
  }

  discard(): void {
    this.#pieces = [];
    this.#held = undefined;
    this.#bytes = 0;
    this.#watchBacklog();
  }

  #send(line: Buffer): void {
    if (this.#ending || !this.#socket.writable) return;
    for (let start = 0; start < line.length; start += PIECE_BYTES) {
      const piece = line.subarray(start, start + PIECE_BYTES);
      this.#pieces.push(piece);
      this.#bytes += piece.length + PIECE_OVERHEAD_BYTES;
    }
    this.#flush();
  }

  #flush(): void {
    let written = 0;
    for (const piece of this.#pieces) {
      if (this.#socket.writableNeedDrain || !this.#socket.writable) break;
      this.#socket.write(piece);
      this.#bytes -= piece.length + PIECE_OVERHEAD_BYTES;
      written += 1;
    }
    if (written > 0) {
      this.#pieces.splice(0, written);
      this.#movedAt = performance.now();
      this.#stall?.refresh();
    }
    this.#watchBacklog();
    if (this.#ending && this.#pieces.length === 0) this.#socket.destroySoon();
  }

  #watchBacklog(): void {
    if (this.#bytes > SOCKET_LIMITS.backlogBytes) {
      this.#room ??= Promise.withResolvers();
      this.#stall ??= setTimeout(this.#onStall, SOCKET_LIMITS.stallMs);
    } else {
      this.#room?.resolve();
      clearTimeout(this.#stall);
      this.#room = this.#stall = undefined;
    }
  }
}
