import { LIMITS } from '../../src-shared/limits.ts';

/** A turn's output in bounded memory: the start tells what began, and the end tells how it went. */
export class BoundedOutput {
  readonly #headChars: number;
  readonly #tailChars: number;
  #head = '';
  #tail = '';
  #chars = 0;

  constructor(headChars: number = LIMITS.outputHeadChars, tailChars: number = LIMITS.outputTailChars) {
    this.#headChars = headChars;
    this.#tailChars = tailChars;
  }

  get chars(): number {
    return this.#chars;
  }

  write(text: string): void {
    const room = this.#headChars - this.#head.length;
    this.#chars += text.length;
    this.#head += text.slice(0, room);
    this.#tail += text.slice(room);
    // Trimmed only now and then, so that many small writes do not each copy the tail.
    if (this.#tail.length > 2 * this.#tailChars) this.#tail = this.#tail.slice(-this.#tailChars);
  }

  read(): { output: string; outputChars: number } {
    const leftOut = this.#chars - this.#headChars - this.#tailChars;
    const middle = leftOut > 0 ? `\n[… ${leftOut.toLocaleString('en')} characters left out …]\n` : '';
    // A cut can fall inside an emoji.
    return {
      output: (this.#head + middle + this.#tail.slice(-this.#tailChars)).toWellFormed(),
      outputChars: this.#chars,
    };
  }
}
