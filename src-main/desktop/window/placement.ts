import { readFileSync } from 'node:fs';
import type { Rectangle } from 'electron';

export const MINIMUM_SIZE = { minWidth: 720, minHeight: 480 };
const DEFAULT_SIZE = { width: 1080, height: 720 };

export interface Placement {
  bounds: Rectangle;
  maximized: boolean;
}

/**
 * Nothing of value is lost with this file, so a missing or damaged one only means the default.
 * It is checked by hand, so that the window need not wait for zod to load.
 */
export function readPlacement(path: string): Placement | undefined {
  try {
    const { bounds, maximized }: Record<string, unknown> = JSON.parse(readFileSync(path, 'utf8'));
    const { x, y, width, height } = bounds as Rectangle;
    const isWhole = [x, y, width, height].every(Number.isSafeInteger) && width > 0 && height > 0;
    return isWhole ? { bounds: { x, y, width, height }, maximized: maximized === true } : undefined;
  } catch {
    return undefined;
  }
}

/** Where the window was, moved wholly onto `area`: its screen may since have shrunk or gone. At first, the middle. */
export function fitOnto(area: Rectangle, saved: Rectangle | undefined): Rectangle {
  const width = Math.min((saved ?? DEFAULT_SIZE).width, area.width);
  const height = Math.min((saved ?? DEFAULT_SIZE).height, area.height);
  const along = (was: number | undefined, start: number, room: number): number =>
    was === undefined ? start + Math.round(room / 2) : Math.max(start, Math.min(was, start + room));
  return {
    x: along(saved?.x, area.x, area.width - width),
    y: along(saved?.y, area.y, area.height - height),
    width,
    height,
  };
}
