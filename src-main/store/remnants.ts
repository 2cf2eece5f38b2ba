/**
 * With `secure_delete`, SQLite zeroes all that it deletes. But when it moves rows to another page it may leave their
 * bytes in the unused middle of the old one, where no later change to those rows reaches. Only VACUUM would clear
 * them, and that holds up every run for as long as it takes to copy the file.
 * https://sqlite.org/fileformat2.html#b_tree_pages
 */
import { readSync, writeSync } from 'node:fs';

/** No other kind of page begins with this byte, in a file of less than 400 GB. */
const TABLE_LEAF = 13;
const LEAF_HEADER = { bytes: 8, cellCount: 3, firstCell: 5 };
const CELL_POINTER_BYTES = 2;

/** Writes only bytes that SQLite never reads, so a kill at any moment leaves the database whole. */
export function zeroUnusedSpace(file: number, pageSize: number, from: number, bytes: number): void {
  const pages = Buffer.allocUnsafe(bytes);
  const zeroes = Buffer.alloc(pageSize);
  const read = readSync(file, pages, 0, bytes, from);
  for (let page = 0; page + pageSize <= read; page += pageSize) {
    if (pages[page] !== TABLE_LEAF) continue;
    const start = LEAF_HEADER.bytes + CELL_POINTER_BYTES * pages.readUInt16BE(page + LEAF_HEADER.cellCount);
    const end = pages.readUInt16BE(page + LEAF_HEADER.firstCell);
    if (start >= end || end > pageSize) continue;
    if (zeroes.compare(pages, page + start, page + end, start, end) !== 0)
      writeSync(file, zeroes, start, end - start, from + page + start);
  }
}
