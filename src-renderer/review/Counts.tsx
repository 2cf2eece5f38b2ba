import './counts.css';
import type { ReactNode } from 'react';
import type { ChangedFile } from '../../src-shared/changes.ts';
import { LANGUAGE } from '../time/locale.ts';

/** The lines that were added and removed. */
export function Counts({ files }: { files: ChangedFile[] }): ReactNode {
  const sum = (side: 'added' | 'removed'): number => files.reduce((lines, file) => lines + file[side], 0);
  const [added, removed] = [sum('added'), sum('removed')];
  return (
    <span className="counts small">
      {added > 0 && <span className="tone-good">+{added.toLocaleString(LANGUAGE)}</span>}{' '}
      {removed > 0 && <span className="tone-bad">−{removed.toLocaleString(LANGUAGE)}</span>}
    </span>
  );
}
