import type { Journal } from './journal.ts';

export interface Change<Row> {
  id: string;
  before: Row | undefined;
  after: Row | undefined;
}

/** Ids sort in the order they were made. */
export function byId(a: { id: string }, b: { id: string }): number {
  return a.id < b.id ? -1 : Number(a.id > b.id);
}

/** Live records of one kind. A record is replaced, never changed in place, which is what makes undo cheap. */
export class Table<Row extends { id: string }> {
  readonly #rows = new Map<string, Row>();
  readonly #children = new Map<string, Set<Row>>();
  readonly #committed = new Map<string, Row | undefined>();
  readonly #journal: Journal;
  readonly #parentOf: (row: Row) => string | undefined;
  #all: readonly Row[] | undefined;

  constructor(journal: Journal, rows: Row[], parentOf: (row: Row) => string | undefined = () => undefined) {
    this.#journal = journal;
    this.#parentOf = parentOf;
    for (const row of rows) this.#set(row.id, row);
  }

  get size(): number {
    return this.#rows.size;
  }

  get(id: string): Row | undefined {
    return this.#rows.get(id);
  }

  /** The same array until the table changes, so it is safe to loop over while changing, and to key a cache by. */
  all(): readonly Row[] {
    return (this.#all ??= [...this.#rows.values()]);
  }

  /** Oldest first. */
  of(parent: string): Row[] {
    return [...(this.#children.get(parent) ?? [])].sort(byId);
  }

  countOf(parent: string): number {
    return this.#children.get(parent)?.size ?? 0;
  }

  put<Given extends Row>(row: Given): Given {
    this.#change(row.id, row);
    return row;
  }

  delete(id: string): void {
    if (this.#rows.has(id)) this.#change(id, undefined);
  }

  /** What differs from the last commit. */
  changes(): Change<Row>[] {
    return [...this.#committed]
      .map(([id, before]) => ({ id, before, after: this.#rows.get(id) }))
      .filter(({ before, after }) => before !== after);
  }

  /** The same, and starts counting anew. */
  takeChanges(): Change<Row>[] {
    const changes = this.changes();
    this.#committed.clear();
    return changes;
  }

  #change(id: string, row: Row | undefined): void {
    const before = this.#rows.get(id);
    if (!this.#committed.has(id)) this.#committed.set(id, before);
    this.#journal.record(() => this.#set(id, before));
    this.#set(id, row);
  }

  #set(id: string, row: Row | undefined): void {
    const old = this.#rows.get(id);
    const oldParent = old && this.#parentOf(old);
    if (old && oldParent !== undefined) {
      this.#children.get(oldParent)?.delete(old);
      if (this.countOf(oldParent) === 0) this.#children.delete(oldParent);
    }
    const parent = row && this.#parentOf(row);
    if (row && parent !== undefined)
      this.#children.set(parent, (this.#children.get(parent) ?? new Set()).add(row));
    if (row) this.#rows.set(id, row);
    else this.#rows.delete(id);
    this.#all = undefined;
  }
}

/** A single live value, undone with the tables. */
export class Cell<Value> {
  readonly #journal: Journal;
  #value: Value;
  #committed: Value;

  constructor(journal: Journal, value: Value) {
    this.#journal = journal;
    this.#value = value;
    this.#committed = value;
  }

  /** The value, if it differs from the last commit. */
  takeChange(): Value | undefined {
    const changed = this.#value !== this.#committed;
    this.#committed = this.#value;
    return changed ? this.#value : undefined;
  }

  get(): Value {
    return this.#value;
  }

  set(value: Value): void {
    const before = this.#value;
    this.#journal.record(() => (this.#value = before));
    this.#value = value;
  }
}
