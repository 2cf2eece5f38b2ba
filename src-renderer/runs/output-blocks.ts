const BLOCK_CHARS = 2000;

/** Cuts text after line ends. Text that is appended changes only the last block. */
export function blocksOf(text: string): string[] {
  const blocks: string[] = [];
  for (let from = 0; from < text.length;) {
    const to = text.indexOf('\n', from + BLOCK_CHARS) + 1 || text.length;
    blocks.push(text.slice(from, to));
    from = to;
  }
  return blocks;
}
