import { isAbsolute, sep } from 'node:path';
import {
  closedPlaces,
  isInside,
  realPaths,
  type Surroundings,
  surroundingsOf,
} from '../../host/key-stores.ts';
import type { Workplace } from '../../runtimes/runtime.ts';

/** Where a turn is at work, in full paths. */
export interface Place extends Surroundings {
  /** Of its workspace: the whole copy, or else its folder. */
  top: string;
  isCopy: boolean;
}

export function placeOf({ config, copy }: Workplace, dataFolder: string): Place {
  const around = surroundingsOf(config, dataFolder);
  return { ...around, top: copy?.top ?? around.folder, isCopy: !!copy };
}

/** Not `resolve`, which drops `link/..` where the system goes to the parent of the link's target. */
export function fullPath(path: string, from: string, home: string): string {
  const expanded = path.replace(/^~(?=$|[\\/])/, () => home);
  return isAbsolute(expanded) ? expanded : `${from}${sep}${expanded}`;
}

/** Whether a real path is in a closed place, or has one in it. A turn's copy is open, though it lies in the data folder. */
export async function closedTo(place: Place): Promise<(path: string) => boolean> {
  const [closed, copies] = await Promise.all([
    closedPlaces(place),
    realPaths(place.isCopy ? [place.top] : []),
  ]);
  return (path) =>
    !copies.some((top) => isInside(top, path)) &&
    closed.some((each) => isInside(each, path) || isInside(path, each));
}
