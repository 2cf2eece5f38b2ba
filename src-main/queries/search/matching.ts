import type { Snippet } from '../../../src-shared/overview.ts';

const BEFORE_MATCH_CHARS = 16;
const SNIPPET_CHARS = 220;
const ACCENTS = /[\u0300-\u036F]/g;

/** Takes away what a searcher does not mean: case, accents and width. It treats each character by itself. */
export function folded(text: string): string {
  return text
    .normalize('NFKD')
    .toLowerCase()
    .replaceAll(ACCENTS, '')
    .replaceAll('ς', 'σ')
    .replaceAll('ß', 'ss');
}

export function termsOf(query: string): string[] {
  return [...new Set(folded(query.toWellFormed()).split(/\s+/))].filter(Boolean);
}

export function matches(text: string, terms: string[]): boolean {
  const haystack = folded(text);
  return terms.every((term) => haystack.includes(term));
}

/** Where in `text` the character lies that became position `index` of its folded form. */
function originOf(text: string, index: number): number {
  let origin = 0;
  let position = 0;
  for (const [piece] of text.matchAll(/.{1,32}/gsu)) {
    position += folded(piece).length;
    if (position > index) break;
    origin += piece.length;
  }
  return origin;
}

/** The whole text, with every occurrence of a term flagged. */
export function highlighted(text: string, terms: string[]): Snippet {
  const characters = Array.from(text, (character) => ({ character, form: folded(character) }));
  const haystack = characters.map(({ form }) => form).join('');
  const found = new Uint8Array(haystack.length);
  for (const term of terms)
    for (let at = haystack.indexOf(term); at >= 0; at = haystack.indexOf(term, at + 1))
      found.fill(1, at, at + term.length);

  const pieces: Snippet = [];
  let position = 0;
  for (const { character, form } of characters) {
    const last = pieces.at(-1);
    // An accent by itself stays with its letter.
    const match = form ? found.subarray(position, (position += form.length)).includes(1) : !!last?.match;
    if (last?.match === match) last.text += character;
    else pieces.push({ text: character, match });
  }
  return pieces;
}

/** One line from around the first term that occurs, or else from the start. */
export function snippetOf(text: string, terms: string[]): Snippet {
  const line = text.replaceAll(/\s+/g, ' ').trim();
  const haystack = folded(line);
  const first = terms.map((term) => haystack.indexOf(term)).find((at) => at >= 0) ?? 0;
  const rough = originOf(line, first - BEFORE_MATCH_CHARS);
  const space = line.slice(rough, rough + BEFORE_MATCH_CHARS).indexOf(' ');
  const start = rough === 0 ? 0 : rough + space + 1;
  const part = line.slice(start, start + SNIPPET_CHARS).replace(/[\uD800-\uDBFF]$/, '');
  return highlighted(
    `${start > 0 ? '…' : ''}${part}${start + SNIPPET_CHARS < line.length ? '…' : ''}`,
    terms,
  );
}
