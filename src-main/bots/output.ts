import { LIMITS } from '../../src-shared/limits.ts';

const { outputHeadChars: HEAD, outputTailChars: TAIL } = LIMITS;

/** A turn's output in bounded memory: the start tells what began, and the end tells how it went. */
export class BoundedOutput {
  #head = '';
  #tail = '';
  #chars = 0;

  get chars(): number {
    return this.#chars;
  }

  write(text: string): void {
    const room = HEAD - this.#head.length;
    this.#chars += text.length;
    this.#head += text.slice(0, room);
    this.#tail += text.slice(room);
    // Trimmed only now and then, so that many small writes do not each copy the tail.
    if (this.#tail.length > 2 * TAIL) this.#tail = this.#tail.slice(-TAIL);
  }

  read(): { output: string; outputChars: number } {
    const leftOut = this.#chars - HEAD - TAIL;
    const middle = leftOut > 0 ? `\n[… ${leftOut.toLocaleString('en')} characters left out …]\n` : '';
    // A cut can fall inside an emoji.
    return {
      output: (this.#head + middle + this.#tail.slice(-TAIL)).toWellFormed(),
      outputChars: this.#chars,
    };
  }
}
