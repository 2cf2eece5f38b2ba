/**
 * The index holds, for each message, the set of three-character pieces of its words. That finds parts of words, and
 * words in scripts without spaces. It only names candidates: the text itself decides. FTS5's own trigram tokenizer
 * cannot find the two-character words that are the rule in Chinese and Japanese.
 */
import { type Message, messageSchema } from '../../../src-shared/message.ts';
import { MINUTE } from '../../host/durations.ts';
import type { Context } from '../../context.ts';
import type { History } from '../../store/history.ts';
import { folded } from './matching.ts';

const GRAM = 3;
const WORDS = /[\p{L}\p{N}\p{M}]+/gu;
/** From here on, one character is rare enough to look up by itself. */
const FIRST_IDEOGRAPH = '\u2E80';
/** Small enough that a due time never waits long behind one batch. */
const BATCH = { rows: 100, chars: 100_000 };
const BETWEEN_BATCHES_MS = 20;
/** What is not indexed yet is searched by reading it, so nothing waits for this. */
const BETWEEN_ROUNDS_MS = 30 * MINUTE;

export function searchableText({ quiet, output, status, detail }: Message): string {
  return quiet ? '' : [output, status === 'failed' && detail].filter(Boolean).join('\n');
}

/** A record that is spoiled is reported by the list that holds it. */
export function filedMessage(history: History, row: number): Message | undefined {
  const [found] = history.select('SELECT record FROM messages WHERE rowid = ? AND json_valid(record)', row);
  return found && messageSchema.safeParse(JSON.parse(String(found.record))).data;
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

function indexedThrough(history: History): number {
  return Number(history.select('SELECT through FROM output_progress')[0]?.through);
}

function rowsOf(found: Record<string, unknown>[]): number[] {
  return found.map(({ rowid }) => Number(rowid));
}

/** The rows of the filed messages before `before` that may hold the terms, newest first. */
export function candidates(history: History, terms: string[], before: number, limit: number): number[] {
  const expression = expressionFor(terms);
  const newestFirst = 'rowid < ? ORDER BY rowid DESC LIMIT ?';
  const through = expression ? indexedThrough(history) : 0;
  const unindexed = history.select(
    `SELECT rowid FROM messages WHERE rowid > ? AND ${newestFirst}`,
    through,
    before,
    limit,
  );
  if (!expression || unindexed.length === limit) return rowsOf(unindexed);
  const indexed = history.select(
    `SELECT rowid FROM output_index WHERE output_index MATCH ? AND ${newestFirst}`,
    expression,
    BigInt(before),
    limit - unindexed.length,
  );
  return rowsOf([...unindexed, ...indexed]);
}

/** Says whether there was anything to index. */
export function indexBatch(history: History): boolean {
  const waiting = history.select(
    'SELECT rowid FROM messages WHERE rowid > ? ORDER BY rowid LIMIT ?',
    indexedThrough(history),
    BATCH.rows,
  );
  const statements: Parameters<History['write']>[0] = [];
  let chars = 0;
  let through = 0;
  for (const row of rowsOf(waiting)) {
    const message = filedMessage(history, row);
    const text = message ? searchableText(message) : '';
    const grams = new Set([...new Set(folded(text).match(WORDS))].flatMap(gramsOf));
    if (grams.size > 0)
      statements.push({
        sql: 'INSERT OR REPLACE INTO output_index (rowid, grams) VALUES (?, ?)',
        values: [BigInt(row), [...grams].join(' ')],
      });
    through = row;
    if ((chars += text.length) > BATCH.chars) break;
  }
  if (through === 0) return false;
  history.write([...statements, { sql: 'UPDATE output_progress SET through = ?', values: [through] }]);
  return true;
}

/** Indexes behind the scenes, so that filing a run costs nothing more, and a rebuilt history is indexed anew. */
export function keepIndexing(context: Context, history: History): void {
  const { alarm, log } = context;
  function index(): void {
    let more = false;
    try {
      more = indexBatch(history);
    } catch (error) {
      log.error('Output could not be indexed for search', error);
    }
    alarm.after(more ? BETWEEN_BATCHES_MS : BETWEEN_ROUNDS_MS, index, { lax: !more });
  }
  alarm.after(MINUTE, index, { lax: true });
}
