import type { Socket } from 'node:net';
import { SOCKET_LIMITS } from './socket-limits.ts';

/** A socket reports only whole writes, so a long line goes in pieces to show that its client is reading. */
const PIECE_BYTES = 64 * 1024;
/** About what a queued buffer costs beyond its bytes. Without it, tiny replies could fill memory uncounted. */
const PIECE_OVERHEAD_BYTES = 128;

export function toLine(value: object): Buffer {
  return Buffer.from(`${JSON.stringify(value)}\n`);
}

/** What one client has yet to read. */
export class Outbox {
  readonly #socket: Socket;
  readonly #onStall: () => void;
  #pieces: Buffer[] = [];
  #bytes = 0;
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
    return this.#bytes;
  }

  /** When the client last took something, on the monotonic clock. */
  get movedAt(): number {
    return this.#movedAt;
  }

  /** Set while the client is too far behind to be given more work. */
  get room(): Promise<void> | undefined {
    return this.#room?.promise;
  }

  send(line: Buffer): void {
    if (this.#ending || !this.#socket.writable) return;
    for (let start = 0; start < line.length; start += PIECE_BYTES) {
      const piece = line.subarray(start, start + PIECE_BYTES);
      this.#pieces.push(piece);
      this.#bytes += piece.length + PIECE_OVERHEAD_BYTES;
    }
    this.#flush();
  }

  /** Closes the connection once everything is out. */
  end(): void {
    this.#ending = true;
    this.#flush();
  }

  discard(): void {
    this.#pieces = [];
    this.#bytes = 0;
    this.#watchBacklog();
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
