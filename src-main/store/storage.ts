import { join } from 'node:path';
import type { Damage } from './damage.ts';
import { History } from './history.ts';
import { loadState } from './load-state.ts';
import { type StateAdapter, StateFile } from './state-file.ts';

export interface Storage {
  home: string;
  state: StateAdapter;
  history: History;
  /** The state is a spare copy, which can be behind what really happened. */
  restored: boolean;
  damage: Damage[];
}

/** Opens the files of a data folder that this process owns. */
export function openStorage(home: string): Storage {
  const path = join(home, 'state.json');
  const copyPath = join(home, 'state.copy.json');
  const { state, restored, damage } = loadState(path, copyPath);
  const history = new History(join(home, 'history.db'));
  // History is made before the first commit, so a state without one has lost it.
  if (state && history.isNew) {
    damage.push({
      summary: 'The history was missing or empty',
      body: 'Past runs and messages are lost. Routines and their next times are not affected.',
    });
  }
  return { home, state: new StateFile(path, copyPath, state), history, restored, damage };
}
