import type { Firing } from '../../src-shared/deferred.ts';
import { hasEnded } from '../../src-shared/ended.ts';
import type { Run } from '../../src-shared/run.ts';
import type { Usage } from '../../src-shared/usage.ts';
import { RUN_FIGURES, SHELVES } from './history-database.ts';
import type { History } from './history.ts';
import { Ledger } from './ledger.ts';
import type { Live } from './live.ts';
import { RECORDS, type StoredMessage } from './state.ts';

/**
 * An ended record is committed to the state first, then filed in history, and dropped from the state by a later
 * commit. A crash anywhere on that way repeats only a harmless insert.
 */
export class Ledgers {
  readonly runs: Ledger<Run>;
  readonly messages: Ledger<StoredMessage>;
  readonly firings: Ledger<Firing>;
  readonly #live: Live;
  readonly #history: History;
  readonly #filed = new WeakSet<object>();

  constructor(live: Live, history: History) {
    this.#live = live;
    this.#history = history;
    this.runs = new Ledger(live.runs, history, {
      shelf: 'runs',
      schema: RECORDS.runs,
      parentOf: (run) => run.routineId,
      timeOf: (run) => run.scheduledFor,
    });
    this.messages = new Ledger(live.messages, history, {
      shelf: 'messages',
      schema: RECORDS.messages,
      parentOf: (message) => message.botId,
      timeOf: (message) => message.createdAt,
    });
    this.firings = new Ledger(live.firings, history, {
      shelf: 'firings',
      schema: RECORDS.firings,
      parentOf: (firing) => firing.eventId,
      timeOf: (firing) => firing.at,
    });
  }

  /** Outside a transaction: copies what has ended into history. */
  fileEnded(): void {
    const unfiled = <Row extends object>(rows: readonly Row[]): Row[] =>
      rows.filter((row) => hasEnded(row) && !this.#filed.has(row));
    const runs = unfiled(this.#live.runs.all());
    const messages = unfiled(this.#live.messages.all());
    const firings = unfiled(this.#live.firings.all());
    const rows = [...runs, ...messages, ...firings];
    if (rows.length === 0) return;
    this.#history.write([
      ...runs.map((run) => this.runs.filing(run)),
      ...messages.map((message) => this.messages.filing(message)),
      ...firings.map((firing) => this.firings.filing(firing)),
    ]);
    for (const row of rows) this.#filed.add(row);
  }

  /** Inside a transaction: drops from the state what history holds. */
  dropFiled(): void {
    for (const shelf of SHELVES) {
      for (const row of this.#live[shelf].all()) if (this.#filed.has(row)) this.#live[shelf].delete(row.id);
    }
  }

  /** Inside a transaction: history knows better than a restored copy of the state. */
  dropOvertaken(): void {
    for (const shelf of SHELVES) {
      for (const { id } of this.#live[shelf].all()) if (this[shelf].filed(id)) this.#live[shelf].delete(id);
    }
  }

  /** A routine's filed runs since a time, summed up by status. */
  runTotals(routineId: string, since: number): { status: string; count: number; usage: Usage }[] {
    const { status, inputTokens, outputTokens, cost, currency } = RUN_FIGURES;
    const figure = (value: unknown): number | undefined => (typeof value === 'number' ? value : undefined);
    return this.#history
      .select(
        `SELECT ${status} AS status, count(*) AS count, sum(${inputTokens}) AS input, sum(${outputTokens}) AS output,
           sum(${cost}) AS cost, max(${currency}) AS currency
         FROM runs WHERE parent = ? AND at >= ? GROUP BY 1`,
        routineId,
        since,
      )
      .map((row) => ({
        status: String(row.status),
        count: Number(row.count),
        usage: {
          inputTokens: figure(row.input),
          outputTokens: figure(row.output),
          cost: figure(row.cost),
          currency: typeof row.currency === 'string' ? row.currency : undefined,
        },
      }));
  }

  /** The newest id on each shelf, and every live one. */
  latestIds(): string[] {
    const { settings: _settings, latestClock: _latestClock, ...tables } = this.#live;
    return [
      ...SHELVES.flatMap((shelf) => this.#history.select(`SELECT id FROM ${shelf} ORDER BY id DESC LIMIT 1`)),
      ...Object.values(tables).flatMap((table): readonly { id: string }[] => table.all()),
    ].map(({ id }) => String(id));
  }
}
