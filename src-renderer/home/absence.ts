import { create } from 'zustand';
import { DAY_MS, MINUTE_MS } from '../time/wall.ts';

const KEY = 'last-seen';
/** A look at another window is no absence. */
const LEAST_ABSENCE_MS = 15 * MINUTE_MS;

/** When the person last left the window for a while. Until they have, the last day stands in. */
export const useAbsence = create(() => ({ since: Date.now() - DAY_MS }));

export function watchAbsence(): void {
  const leave = (): void => localStorage.setItem(KEY, String(Date.now()));
  const close = (): void => void (document.hasFocus() && leave());
  function arrive(): void {
    const left = Number(localStorage.getItem(KEY));
    if (left > 0 && Date.now() - left >= LEAST_ABSENCE_MS) useAbsence.setState({ since: left });
  }
  window.addEventListener('blur', leave);
  window.addEventListener('pagehide', close);
  window.addEventListener('focus', arrive);
  arrive();
}
