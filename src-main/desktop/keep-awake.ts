import { powerSaveBlocker } from 'electron';
import type { KeepAwake } from '../host/ports.ts';

/** Keeps an idle computer from falling asleep. The screen may still turn off. */
export function createKeepAwake(): KeepAwake {
  let blocker: number | undefined;
  return (awake) => {
    if (awake) blocker ??= powerSaveBlocker.start('prevent-app-suspension');
    else if (blocker !== undefined) {
      powerSaveBlocker.stop(blocker);
      blocker = undefined;
    }
  };
}
