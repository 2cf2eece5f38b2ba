import type { DatabaseSync, SQLInputValue, SQLOutputValue, StatementSync } from 'node:sqlite';
import type { Damage } from './damage.ts';
import { openHistoryDatabase, rebuildHistoryDatabase } from './history-database.ts';
import { isDamage } from './sqlite.ts';

/**
 * The connection to `history.db`. Checking a large database at every start would be slow, so damage is dealt with
 * whenever a statement runs into it.
 */
export class History {
  readonly isNew: boolean = false;
  readonly #path: string;
  readonly #statements = new Map<string, StatementSync>();
  #database: DatabaseSync;
  #untold: Damage[] = [];
  #tell: (damage: Damage) => void = (damage) => this.#untold.push(damage);

  constructor(path: string) {
    this.#path = path;
    try {
      ({ database: this.#database, isNew: this.isNew } = openHistoryDatabase(path));
    } catch (error) {
      if (!isDamage(error)) throw error;
      this.#database = this.#rebuild();
    }
  }

  /** Also hears of the damage that was found before it was set. */
  onDamage(tell: (damage: Damage) => void): void {
    this.#tell = tell;
    for (const damage of this.#untold.splice(0)) tell(damage);
  }

  report(damage: Damage): void {
    this.#tell(damage);
  }

  select(sql: string, ...values: SQLInputValue[]): Record<string, SQLOutputValue>[] {
    return this.#mending(() => this.#prepared(sql).all(...values));
  }

  /** Runs every statement in one transaction. */
  write(statements: { sql: string; values: SQLInputValue[] }[]): void {
    this.#mending(() => {
      this.#database.exec('BEGIN');
      try {
        for (const { sql, values } of statements) this.#prepared(sql).run(...values);
        this.#database.exec('COMMIT');
      } finally {
        if (this.#database.isTransaction) this.#database.exec('ROLLBACK');
      }
    });
  }

  close(): void {
    this.#statements.clear();
    if (this.#database.isOpen) this.#database.close();
  }

  #prepared(sql: string): StatementSync {
    let statement = this.#statements.get(sql);
    if (!statement) this.#statements.set(sql, (statement = this.#database.prepare(sql)));
    return statement;
  }

  #mending<Result>(work: () => Result): Result {
    try {
      return work();
    } catch (error) {
      if (!isDamage(error)) throw error;
      this.close();
      this.#database = this.#rebuild();
      return work();
    }
  }

  #rebuild(): DatabaseSync {
    const { database, damage } = rebuildHistoryDatabase(this.#path);
    this.#tell(damage);
    return database;
  }
}
