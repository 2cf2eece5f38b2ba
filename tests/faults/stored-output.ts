import { join } from 'node:path';
import { DatabaseSync } from 'node:sqlite';
import type { Sandbox } from '../daemon/sandbox.ts';

/** What is on disk of a message's output. The protocol would also give what is only in memory. */
export function storedOutput({ home }: Sandbox, id: string): string {
  using database = new DatabaseSync(join(home, 'history.db'), { readOnly: true });
  const pieces = database.prepare('SELECT text FROM output_pieces WHERE message = ? ORDER BY start').all(id);
  return pieces.map(({ text }) => text).join('');
}
