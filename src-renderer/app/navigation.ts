import { create } from 'zustand';
import type { Place } from '../../src-shared/notice.ts';

/** The protocol's places, and those that only the window can lead to. */
export type View =
  | Place
  | { view: 'archive' }
  | { view: 'edit-routine'; routineId: string }
  | { view: 'edit-bot'; botId?: string };

interface Navigation {
  current: View;
  /** Set while the page holds an unsaved edit, which it throws away. */
  discard: (() => void) | null;
  /** Where the person asked to go, until they have said what becomes of that edit. */
  wanted: View | null;
}

export const HOME: View = { view: 'home' };
export const ROUTINES: View = { view: 'routines' };

export const useNavigation = create<Navigation>(() => ({ current: HOME, discard: null, wanted: null }));

export function navigate(view: View): void {
  const { current, discard } = useNavigation.getState();
  if (JSON.stringify(view) === JSON.stringify(current)) return;
  useNavigation.setState(discard ? { wanted: view } : { current: view });
}

/** Goes without asking: the edit has been saved, or the person has let it go. */
export function leaveEdit(view: View): void {
  useNavigation.getState().discard?.();
  useNavigation.setState({ current: view, discard: null, wanted: null });
}

export function keepEditing(): void {
  useNavigation.setState({ wanted: null });
}
