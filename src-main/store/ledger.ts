import type { SQLInputValue } from 'node:sqlite';
import type { z } from 'zod';
import { insertInto, type ShelfName } from './history-database.ts';
import type { History } from './history.ts';
import { byId, type Table } from './table.ts';

export interface LedgerShape<Row> {
  shelf: ShelfName;
  schema: z.ZodType<Row>;
  parentOf(row: Row): string;
  timeOf(row: Row): string;
}

export interface PageQuery {
  parent?: string | undefined;
  /** An id, or an instant. */
  before?: string | number | undefined;
  limit: number;
}

/** Records that begin in the state and end in history. Every read merges the two by id. */
export class Ledger<Row extends { id: string }> {
  readonly #live: Table<Row>;
  readonly #history: History;
  readonly #shape: LedgerShape<Row>;
  /** Spares a list of routines one query for each. */
  readonly #newestFiled = new Map<string, Row | undefined>();
  #toldOfSpoiled = false;

  constructor(live: Table<Row>, history: History, shape: LedgerShape<Row>) {
    this.#live = live;
    this.#history = history;
    this.#shape = shape;
  }

  get(id: string): Row | undefined {
    return this.#live.get(id) ?? this.filed(id);
  }

  filed(id: string): Row | undefined {
    return this.#select('id = ?', id)[0];
  }

  newest(parent: string): Row | undefined {
    if (!this.#newestFiled.has(parent)) {
      this.#newestFiled.set(parent, this.#select('parent = ? ORDER BY id DESC LIMIT 1', parent)[0]);
    }
    const filed = this.#newestFiled.get(parent);
    const live = this.#live.of(parent).at(-1);
    return live && (!filed || live.id >= filed.id) ? live : filed;
  }

  /** Newest first. */
  page({ parent, before, limit }: PageQuery): Row[] {
    const byTime = typeof before === 'number';
    const tests = [
      ...(parent === undefined ? [] : [['parent = ?', parent] as const]),
      ...(before === undefined ? [] : [[byTime ? 'at < ?' : 'id < ?', before] as const]),
    ];
    const filed = this.#select(
      `${tests.map(([test]) => test).join(' AND ') || 'true'} ORDER BY ${byTime ? 'at' : 'id'} DESC LIMIT ?`,
      ...tests.map(([, value]) => value),
      limit,
    );
    const live = (parent === undefined ? this.#live.all() : this.#live.of(parent)).filter(
      (row) => before === undefined || (byTime ? this.#at(row) < before : row.id < before),
    );
    return merged(filed, live).reverse().slice(0, limit);
  }

  /** Those of one parent with a time from `from` through `to`, oldest first. */
  between(parent: string, from: number, to: number): Row[] {
    const live = this.#live.of(parent).filter((row) => this.#at(row) >= from && this.#at(row) <= to);
    return merged(this.#select('parent = ? AND at BETWEEN ? AND ?', parent, from, to), live);
  }

  /** The statement that files an ended record. Running it twice is harmless. */
  filing(row: Row): { sql: string; values: SQLInputValue[] } {
    const parent = this.#shape.parentOf(row);
    this.#newestFiled.delete(parent);
    return {
      sql: insertInto(this.#shape.shelf),
      values: [row.id, parent, this.#at(row), JSON.stringify(row)],
    };
  }

  #at(row: Row): number {
    return Date.parse(this.#shape.timeOf(row));
  }

  #select(where: string, ...values: SQLInputValue[]): Row[] {
    return this.#history
      .select(`SELECT record FROM ${this.#shape.shelf} WHERE ${where}`, ...values)
      .flatMap((row) => {
        try {
          return [this.#shape.schema.parse(JSON.parse(String(row.record)))];
        } catch {
          this.#tellOfSpoiled();
          return [];
        }
      });
  }

  #tellOfSpoiled(): void {
    if (this.#toldOfSpoiled) return;
    this.#toldOfSpoiled = true;
    this.#history.report({
      summary: 'Part of the history cannot be read',
      body: `A damaged record among the past ${this.#shape.shelf} is left out of lists. It stays in history.db.`,
    });
  }
}

function merged<Row extends { id: string }>(filed: Row[], live: readonly Row[]): Row[] {
  return [...new Map([...filed, ...live].map((row) => [row.id, row])).values()].sort(byId);
}
