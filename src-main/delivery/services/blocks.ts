/** Formatted text in a shape that can be cut anywhere, and that each service then writes in its own markup. */

export interface Span {
  text: string;
  bold?: boolean;
  italic?: boolean;
  struck?: boolean;
  /** Code has no other mark, as Telegram asks. */
  code?: boolean;
  href?: string | undefined;
}

export interface Block {
  spans: Span[];
  /** It follows the block before with no empty line. */
  tight?: boolean;
  quoted?: boolean;
  heading?: number | undefined;
  /** Makes it a block of code, even when empty. */
  language?: string | undefined;
  /** How many lists it is in. */
  depth?: number;
  /** `-` or `1.`, on the first block of an item. */
  marker?: string | undefined;
}

/** How much one message of a service takes. */
export interface Room {
  /** No message shows more than this many UTF-16 units. */
  chars: number;
  fits(blocks: Block[]): boolean;
}

export function textOf(spans: Span[]): string {
  return spans.map((span) => span.text).join('');
}

/** A block's end counts as one character. */
export function lengthOf(blocks: Block[]): number {
  return blocks.reduce(
    (sum, { spans }) => spans.reduce((chars, span) => chars + span.text.length, sum + 1),
    0,
  );
}

/** Services refuse a message that shows nothing. */
export function isBlank(text: string): boolean {
  return !/[^\s\p{Default_Ignorable_Code_Point}\u2800]/u.test(text);
}

function slice(blocks: Block[], from: number, to: number): Block[] {
  const kept: Block[] = [];
  let at = 0;
  for (const block of blocks) {
    const marker = at >= from ? block.marker : undefined;
    const spans: Span[] = [];
    for (const span of block.spans) {
      if (at >= to) break;
      const text = span.text.slice(Math.max(from - at, 0), to - at);
      if (text) spans.push(text === span.text ? span : { ...span, text });
      at += span.text.length;
    }
    if (spans.length > 0) kept.push({ ...block, spans, marker });
    if (++at >= to) break;
  }
  return kept;
}

const characters = new Intl.Segmenter();

/** The best place in the second half of `text` up to `most`: between blocks, lines, words, or else characters. */
function breakIn(blocks: Block[], most: number): { end: number; next: number } {
  // No span holds a NUL or a form feed. A heading stays with what follows it.
  const text = blocks
    .map(
      ({ spans, heading }, index) =>
        textOf(spans) + (heading ? '\0' : blocks[index + 1]?.tight ? '\n' : '\f'),
    )
    .join('');
  for (const gap of ['\f', '\n', '\0', ' ']) {
    const end = text.lastIndexOf(gap, most);
    if (end > most / 2) return { end, next: end + 1 };
  }
  const end =
    characters.segment(text).containing(most)?.index ||
    most + Number(/[\uDC00-\uDFFF]/.test(text[most] ?? ''));
  return { end, next: end };
}

/** Takes as much as one message holds. */
export function firstMessage(blocks: Block[], room: Room): { message: Block[]; rest: Block[] } {
  // A little more than can fit, to see what follows a cut.
  const start = slice(blocks, 0, room.chars + 3);
  const length = lengthOf(start) - 1;
  if (length <= room.chars && room.fits(start)) return { message: start, rest: [] };
  let most = 1;
  for (let tooLong = Math.min(length, room.chars + 1); tooLong - most > 1;) {
    const middle = (most + tooLong) >> 1;
    if (room.fits(slice(start, 0, middle))) most = middle;
    else tooLong = middle;
  }
  // Less text can take more markup, as when an address that is cut in two needs a label.
  for (;;) {
    const { end, next } = breakIn(start, most);
    const message = slice(start, 0, end);
    if (end <= 2 || room.fits(message)) return { message, rest: slice(blocks, next, Infinity) };
    most = end >> 1;
  }
}
