let characters: Intl.Segmenter | undefined;

/** Cuts between characters as people see them, never inside an emoji. */
export function shorten(text: string, maxChars: number): string {
  if (text.length <= maxChars) return text;
  characters ??= new Intl.Segmenter();
  return `${text.slice(0, characters.segment(text).containing(maxChars - 1)?.index).trimEnd()}…`;
}
