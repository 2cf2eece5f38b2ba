/**
 * The index holds, for each message, the set of three-character pieces of its words. That finds parts of words, and
 * words in scripts without spaces. It only names candidates: the text itself decides. FTS5's own trigram tokenizer
 * cannot find the two-character words that are the rule in Chinese and Japanese.
 */
import type { Message } from '../../../src-shared/message.ts';
import { presentMessage } from '../../bots/conversation.ts';
import type { SqlReader } from '../../store/database.ts';
import type { Store, Stored } from '../../store/store.ts';
import { folded } from './matching.ts';

const GRAM = 3;
const WORDS = /[\p{L}\p{N}\p{M}]+/gu;
/** From here on, one character is rare enough to look up by itself. */
const FIRST_IDEOGRAPH = '\u2E80';
/** Small enough that a due time never waits long behind one batch. */
const BATCH = { rows: 100, chars: 100_000 };

export function searchableText({ quiet, output, outputDropped, status, detail }: Message): string {
  return quiet ? '' : [!outputDropped && output, status === 'failed' && detail].filter(Boolean).join('\n');
}

export function messageAt(stored: Stored, row: number): Message | undefined {
  const [message] = stored.messages.where('row = ?', row);
  return message && presentMessage(stored, message);
}

/** One for each character, so those at the end of the word are shorter. */
function gramsOf(word: string): string[] {
  const characters = Array.from(word);
  return characters.map((_, at) => characters.slice(at, at + GRAM).join(''));
}

/** Built from letters and digits alone, so nothing that was typed can be read as syntax. */
function expressionFor(terms: string[]): string {
  const tokens = (terms.join(' ').match(WORDS) ?? []).flatMap((word) => {
    const grams = gramsOf(word);
    if (grams.length >= GRAM) return grams.slice(0, 1 - GRAM).map((gram) => `"${gram}"`);
    return grams.length > 1 || word >= FIRST_IDEOGRAPH ? [`"${word}"*`] : [];
  });
  return [...new Set(tokens)].join(' AND ');
}

/** The rows of the messages before `before` that may hold the terms, newest first. */
export function candidates(sql: SqlReader, terms: string[], before: number, limit: number): number[] {
  const expression = expressionFor(terms);
  const newest = (from: string, ...values: string[]): number[] =>
    sql
      .select(
        `SELECT rowid AS row FROM ${from} rowid < ? ORDER BY rowid DESC LIMIT ?`,
        ...values,
        BigInt(before),
        limit,
      )
      .map(({ row }) => Number(row));
  if (!expression) return newest('messages WHERE');
  const rows = [
    ...newest("messages INDEXED BY messages_open WHERE open_status = 'running' AND"),
    ...newest('unindexed WHERE'),
    ...newest('output_index WHERE output_index MATCH ? AND', expression),
  ];
  return [...new Set(rows)].sort((a, b) => b - a).slice(0, limit);
}

/** Behind the scenes, so that ending a turn costs little. What is not indexed yet is searched by reading it. */
export function* indexOutput(store: Pick<Store, 'stored' | 'writeAside'>): Generator<void> {
  for (
    let waiting;
    (waiting = store.stored.sql.select(`SELECT row FROM unindexed LIMIT ${BATCH.rows}`)).length > 0;
    yield
  ) {
    const rows = waiting.map(({ row }) => BigInt(Number(row)));
    store.writeAside(({ sql }) => {
      let chars = 0;
      for (const row of rows) {
        const message = messageAt(store.stored, Number(row));
        const text = message ? searchableText(message) : '';
        const grams = new Set([...new Set(folded(text).match(WORDS))].flatMap(gramsOf));
        if (grams.size > 0)
          sql.run(
            'INSERT OR REPLACE INTO output_index (rowid, grams) VALUES (?, ?)',
            row,
            [...grams].join(' '),
          );
        sql.run('DELETE FROM unindexed WHERE row = ?', row);
        if ((chars += text.length) > BATCH.chars) break;
      }
    });
  }
}
