import { copyFileSync, existsSync } from 'node:fs';
import { counted } from '../text/counted.ts';
import { asidePath, type Damage, refuseNewer } from './damage.ts';
import { formatOf, parseState } from './parse-state.ts';
import { readJson } from './state-file.ts';
import { STATE_FORMAT, type State } from './state.ts';

const MOST_NAMED = 10;

export interface LoadedState {
  /** Null for a new data folder, or when nothing could be read. */
  state: State | null;
  /** The state is the spare copy, which can be behind what really happened. */
  restored: boolean;
  damage: Damage[];
}

function tryFile(path: string): ReturnType<typeof parseState> {
  if (!existsSync(path)) return undefined;
  let data: unknown;
  try {
    data = readJson(path);
  } catch (error) {
    // A file that cannot be opened is not damaged, and must not be replaced.
    if (error instanceof SyntaxError) return undefined;
    throw error;
  }
  refuseNewer(path, formatOf(data), STATE_FORMAT);
  return parseState(data);
}

/** A copy and not a move: if the app dies before its first commit, the next start finds the damage and tells of it. */
function setAside(path: string): string {
  if (!existsSync(path)) return `${path} was missing.`;
  const aside = asidePath(path);
  copyFileSync(path, aside);
  return `The damaged file is kept as ${aside}.`;
}

function spoiledRecords(spoiled: string[], path: string): Damage[] {
  if (spoiled.length === 0) return [];
  const names = spoiled.slice(0, MOST_NAMED).join(', ') + (spoiled.length > MOST_NAMED ? ' and more' : '');
  return [
    {
      summary: `${counted(spoiled.length, 'damaged record')} set aside`,
      body: `Routines could not read ${names}. Everything else carries on. ${setAside(path)}`,
    },
  ];
}

export function loadState(path: string, copyPath: string): LoadedState {
  const main = tryFile(path);
  if (main) return { state: main.state, restored: false, damage: spoiledRecords(main.spoiled, path) };
  if (!existsSync(path) && !existsSync(copyPath)) return { state: null, restored: false, damage: [] };

  const copy = tryFile(copyPath);
  if (!copy) {
    const body = `Neither the saved state nor its spare copy could be read, so Routines starts with no routines. Past runs are kept. ${setAside(path)} ${setAside(copyPath)}`;
    return { state: null, restored: false, damage: [{ summary: 'Your routines could not be read', body }] };
  }
  const body = `The saved state could not be read, so Routines carries on from its spare copy of ${copy.state.latestClock}. Changes after that may be lost, and work that may already have run is marked as failed, not run again. ${setAside(path)}`;
  return {
    state: copy.state,
    restored: true,
    damage: [
      { summary: 'Your routines were restored from a copy', body },
      ...spoiledRecords(copy.spoiled, copyPath),
    ],
  };
}
