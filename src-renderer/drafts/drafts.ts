import { useCallback, useEffect, useState } from 'react';
import { create } from 'zustand';
import { persist } from 'zustand/middleware';
import { useNavigation, type View } from '../app/navigation.ts';

/** Raise it when a form's fields change, so that an older draft is not read as the new shape. */
const DRAFT_FORMAT = 2;

interface Draft {
  view: View;
  title: string;
  initial: unknown;
  value: unknown;
}

interface Drafts {
  /** Unsaved forms, by the view that edits them. */
  edits: Record<string, Draft>;
  /** Unsent messages, by bot. */
  messages: Record<string, string>;
}

/** Kept in local storage, since closing the window destroys it without asking. */
export const useDrafts = create<Drafts>()(
  persist((): Drafts => ({ edits: {}, messages: {} }), { name: 'drafts', version: DRAFT_FORMAT }),
);

export function draftKey(view: View): string {
  return JSON.stringify(view);
}

export function dropDraft(key: string): void {
  useDrafts.setState(({ edits: { [key]: _dropped, ...edits } }) => ({ edits }));
}

export function setUnsent(botId: string, text: string): void {
  useDrafts.setState(({ messages: { [botId]: _old, ...others } }) => ({
    messages: text ? { ...others, [botId]: text } : others,
  }));
}

interface Edit<Value> {
  /** The form as it was when the edit began. */
  initial: Value;
  value: Value;
  change: (patch: Partial<Value>) => void;
}

/** A form's state. While it differs from how it began, leaving asks first and a closed window keeps it. */
export function useDraft<Value extends object>(view: View, title: string, begin: () => Value): Edit<Value> {
  const key = draftKey(view);
  const [{ initial, value }, setEdit] = useState(() => {
    const kept = useDrafts.getState().edits[key];
    const fresh = begin();
    return kept
      ? { initial: kept.initial as Value, value: kept.value as Value }
      : { initial: fresh, value: fresh };
  });
  useEffect(() => {
    const unsaved = JSON.stringify(value) !== JSON.stringify(initial);
    if (unsaved)
      useDrafts.setState(({ edits }) => ({ edits: { ...edits, [key]: { view, title, initial, value } } }));
    else dropDraft(key);
    useNavigation.setState({ discard: unsaved ? () => dropDraft(key) : null });
  }, [key, view, title, initial, value]);
  const change = useCallback(
    (patch: Partial<Value>) => setEdit((edit) => ({ ...edit, value: { ...edit.value, ...patch } })),
    [],
  );
  return { initial, value, change };
}
