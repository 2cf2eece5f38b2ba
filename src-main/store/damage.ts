import { existsSync } from 'node:fs';
import { Refusal } from '../../src-shared/errors.ts';

/** What the owner is told about a file that could not be read in full. */
export interface Damage {
  summary: string;
  body: string;
}

/** A name beside `path` that no earlier damaged copy has. */
export function asidePath(path: string): string {
  const stamp = new Date().toISOString().replaceAll(/[-:]|\.\d+/g, '');
  for (let copy = 1; ; copy++) {
    const aside = `${path}.damaged-${stamp}${copy > 1 ? `-${copy}` : ''}`;
    if (!existsSync(aside)) return aside;
  }
}

export function refuseNewer(path: string, found: number, known: number): void {
  if (found <= known) return;
  throw new Refusal(
    'storage',
    `${path} has format ${found}, from a newer Routines; this one reads format ${known}. It was left untouched. Update Routines to open it.`,
  );
}
