/** What the open transaction has done so far: how to undo it, and what to do once it is on disk. */
export class Journal {
  #undo: (() => void)[] = [];
  #effects: (() => void)[] = [];

  get hasChanges(): boolean {
    return this.#undo.length > 0;
  }

  record(undo: () => void): void {
    this.#undo.push(undo);
  }

  afterCommit(effect: () => void): void {
    this.#effects.push(effect);
  }

  /** Returns a function that undoes everything from here on. */
  savepoint(): () => void {
    const changes = this.#undo.length;
    const effects = this.#effects.length;
    return () => {
      for (const undo of this.#undo.splice(changes).reverse()) undo();
      this.#effects.length = effects;
    };
  }

  /** All of `work`, or, if it throws, none of it. */
  attempt<Result>(work: () => Result): Result {
    const rollBack = this.savepoint();
    try {
      return work();
    } catch (error) {
      rollBack();
      throw error;
    }
  }

  /** Makes the changes final, and hands over the effects. */
  close(): (() => void)[] {
    this.#undo = [];
    return this.#effects.splice(0);
  }
}
