/**
 * A turn's text, stored once, as pieces that each know where in the whole they lie. Past the limit the middle is left
 * out, which shows as a gap between two pieces.
 */
import { LIMITS } from '../../src-shared/limits.ts';
import type { SqlReader, SqlWriter } from './database.ts';

const PIECE_CHARS = 32_000;
/** Less than this is saved again with what follows, so that a slow trickle does not make a row for every word. */
const SMALL_PIECE_CHARS = 2000;
/** Dropping less frees no more than it takes to say so. */
const WORTH_DROPPING_BYTES = 100;
const KEPT_HEAD = LIMITS.keptOutputChars - LIMITS.keptOutputTailChars;

export interface Piece {
  start: number;
  text: string;
}

/** What is in memory of a turn that is running. It stands in for all that is stored from `from` on. */
export interface UnsavedText {
  from: number;
  pieces: readonly Piece[];
  chars: number;
}

function endOf({ start, text }: Piece): number {
  return start + text.length;
}

function isInsidePair(text: string, index: number): boolean {
  return (text.codePointAt(index - 1) ?? 0) > 0xffff;
}

export function savePieces(sql: SqlWriter, messageId: string, pieces: readonly Piece[]): void {
  for (const piece of pieces) {
    const insert = 'INSERT INTO output_pieces (message, start, end, text) VALUES (?, ?, ?, ?)';
    sql.run(insert, messageId, piece.start, endOf(piece), piece.text);
  }
}

export function bytesWorthDropping(textBytes: number, toolCalls: unknown): number {
  const bytes = textBytes + Buffer.byteLength(JSON.stringify(toolCalls) ?? '');
  return bytes < WORTH_DROPPING_BYTES ? 0 : bytes;
}

/** A turn's text on its way to disk. It holds only what is not saved, or may yet be rewritten. */
export class GrowingText implements UnsavedText {
  from = 0;
  pieces: Piece[] = [];
  chars = 0;
  readonly #isTerminal: boolean;
  #lineStart = 0;
  /** A carriage return was the last thing written, and what follows decides what it means. */
  #returned = false;
  /** An agent can send the two halves of a character apart, and half of one cannot be stored. */
  #firstHalf = '';

  /** In a script's output a carriage return makes what follows take the place of its line. */
  constructor(isTerminal: boolean) {
    this.#isTerminal = isTerminal;
  }

  write(given: string): void {
    const all = this.#firstHalf + given;
    this.#firstHalf = /^[\uD800-\uDBFF]$/.exec(all.slice(-1))?.[0] ?? '';
    const text = all.slice(0, all.length - this.#firstHalf.length).toWellFormed();
    const [first = '', ...afterReturns] = this.#isTerminal ? text.split('\r') : [text];
    this.#writeOver(first);
    for (const part of afterReturns) {
      this.#returned = true;
      this.#writeOver(part);
    }
    // While the disk is full, or between two saves of a flood, memory holds no more than the disk would.
    const tailStart = this.chars - LIMITS.keptOutputTailChars;
    if (tailStart > KEPT_HEAD)
      this.pieces = this.pieces.filter((piece) => piece.start < KEPT_HEAD || endOf(piece) > tailStart);
  }

  /** Saving twice is harmless. Returns the function to call once the transaction has held. */
  save(sql: SqlWriter, messageId: string): () => void {
    const remove = 'DELETE FROM output_pieces WHERE message = ? AND start >= ?';
    sql.run(remove, messageId, this.from);
    savePieces(sql, messageId, this.pieces);
    const tailStart = this.chars - LIMITS.keptOutputTailChars;
    if (tailStart > KEPT_HEAD) sql.run(`${remove} AND end <= ?`, messageId, KEPT_HEAD, tailStart);
    return () => {
      // The last two: the lines so far, and the line that is still open.
      this.pieces = this.pieces.slice(-2);
      while (this.pieces[0] && this.pieces[0].text.length >= SMALL_PIECE_CHARS) this.pieces.shift();
      this.from = this.pieces[0]?.start ?? this.chars;
    };
  }

  #writeOver(text: string): void {
    if (text === '') return;
    if (this.#returned && !text.startsWith('\n')) this.#cutAt(this.#lineStart);
    this.#returned = false;
    const lineEnd = text.lastIndexOf('\n') + 1;
    if (lineEnd > 0) {
      this.#joinOpenLine();
      this.#append(text.slice(0, lineEnd), true);
      this.#lineStart = this.chars;
    }
    // A line begins a piece, so that it can be cut off even after it has been saved.
    this.#append(text.slice(lineEnd), this.chars > this.#lineStart);
  }

  #cutAt(position: number): void {
    while ((this.pieces.at(-1)?.start ?? -1) >= position) this.pieces.pop();
    this.from = Math.min(this.from, position);
    this.chars = position;
  }

  /** A line that has ended needs no piece of its own. */
  #joinOpenLine(): void {
    const [before, line] = this.pieces.slice(-2);
    if (!before || !line || endOf(before) !== line.start || endOf(line) - before.start > PIECE_CHARS) return;
    this.pieces.splice(-2, 2, { start: before.start, text: before.text + line.text });
  }

  #append(text: string, mayJoin: boolean): void {
    for (let rest = text, joins = mayJoin; rest !== ''; joins = false) {
      let last = this.pieces.at(-1);
      if (!last || !joins || endOf(last) < this.chars || last.text.length >= PIECE_CHARS)
        this.pieces.push((last = { start: this.chars, text: '' }));
      const room = PIECE_CHARS - last.text.length;
      const part = rest.slice(0, isInsidePair(rest, room) ? room + 1 : room);
      last.text += part;
      this.chars += part.length;
      rest = rest.slice(part.length);
    }
  }
}

export function storedChars(sql: SqlReader, messageId: string): number {
  const last = 'SELECT end FROM output_pieces WHERE message = ? ORDER BY start DESC LIMIT 1';
  return Number(sql.select(last, messageId)[0]?.end ?? 0);
}

/** The pieces that hold any of the characters from `from` up to `to`, cut to those. */
export function readPieces(
  sql: SqlReader,
  messageId: string,
  from: number,
  to: number,
  unsaved?: UnsavedText,
): Piece[] {
  const stored = sql
    .select(
      // As bytes, since some versions of Node end a text at its first NUL.
      `SELECT start, CAST(text AS BLOB) AS text FROM output_pieces WHERE message = ?1 AND start < ?3 AND start >= coalesce(
         (SELECT max(start) FROM output_pieces WHERE message = ?1 AND start <= ?2), 0) ORDER BY start`,
      messageId,
      from,
      Math.min(to, unsaved?.from ?? to),
    )
    .map(({ start, text }) => ({ start: Number(start), text: Buffer.from(text as Uint8Array).toString() }));
  return [...stored, ...(unsaved?.pieces ?? [])]
    .filter((piece) => piece.start < to && endOf(piece) > from)
    .map(({ start, text }) => {
      // A character that takes two places goes with the part in which it begins.
      const cutAt = (position: number): number => {
        const index = Math.max(0, position - start);
        return isInsidePair(text, index) ? index + 1 : index;
      };
      return { start: start + cutAt(from), text: text.slice(cutAt(from), cutAt(to)) };
    });
}

export function leftOutMark(chars: number): string {
  return chars > 0 ? `\n[… ${chars.toLocaleString('en')} characters left out …]\n` : '';
}

/** The pieces as one text, with a mark wherever something between `from` and a piece is missing. */
function joined(pieces: Piece[], from: number): string {
  return pieces
    .map(({ start, text }, index) => {
      const before = pieces[index - 1];
      const gap = start - (before ? endOf(before) : from);
      // One place is the second half of a character that the page before holds.
      return (before || gap > 1 ? leftOutMark(gap) : '') + text;
    })
    .join('');
}

/** The start, which tells what began, and the end, which tells how it went. */
export function readStartAndEnd(
  sql: SqlReader,
  messageId: string,
  chars: number,
  unsaved?: UnsavedText,
): string {
  const { outputHeadChars: head, outputTailChars: tail } = LIMITS;
  const read = (from: number, to: number): Piece[] => readPieces(sql, messageId, from, to, unsaved);
  return joined(chars > head + tail ? [...read(0, head), ...read(chars - tail, chars)] : read(0, chars), 0);
}

/** Up to `most` characters from `from` on, and where they end. A middle that was not kept is marked and passed. */
export function readPage(
  sql: SqlReader,
  messageId: string,
  { from, most }: { from: number; most: number },
  unsaved?: UnsavedText,
): { text: string; end: number } {
  const [next] = sql.select(
    'SELECT min(start) AS start FROM output_pieces WHERE message = ? AND end > ? AND start < ?',
    messageId,
    from,
    unsaved?.from ?? Infinity,
  );
  const firstKept = next?.start ?? unsaved?.pieces.find((piece) => endOf(piece) > from)?.start ?? from;
  const start = Math.max(from, Number(firstKept));
  const pieces = readPieces(sql, messageId, start, start + most, unsaved);
  const last = pieces.at(-1);
  return { text: joined(pieces, from), end: last ? endOf(last) : from };
}
