import { useCallback, useEffect, useState } from 'react';
import { create } from 'zustand';
import { persist } from 'zustand/middleware';
import { hasSecret } from '../../src-shared/secrets/find.ts';
import { useNavigation, type View } from '../app/navigation.ts';

/** Raise it when a form's fields change, so that an older draft is not read as the new shape. */
const DRAFT_FORMAT = 3;

interface Draft {
  view: View;
  title: string;
  initial: object;
  value: object;
  /** The fields whose changes were not saved with it, in words. */
  lost?: string[];
}

interface Drafts {
  /** Unsaved forms, by the view that edits them. */
  edits: Record<string, Draft>;
  /** Unsent messages, by bot. */
  messages: Record<string, string>;
}

/** A bot's variables are never written with a draft, nor are arguments that hold a secret. */
function withoutSecrets(draft: Draft): Draft {
  if (draft.view.view !== 'edit-bot') return draft;
  const initial: Record<string, unknown> = { ...draft.initial };
  const value: Record<string, unknown> = { ...draft.value };
  const lost = [...(draft.lost ?? [])];
  const hasSecretArguments = [initial, value].some(({ args }) => typeof args === 'string' && hasSecret(args));
  const fields = { env: 'variables', ...(hasSecretArguments && { args: 'arguments' }) };
  for (const [field, words] of Object.entries(fields)) {
    if (JSON.stringify(initial[field]) !== JSON.stringify(value[field])) lost.push(words);
    delete initial[field];
    delete value[field];
  }
  return { ...draft, initial, value, lost };
}

/** Kept in local storage, since closing the window destroys it without asking. */
export const useDrafts = create<Drafts>()(
  persist((): Drafts => ({ edits: {}, messages: {} }), {
    name: 'drafts',
    version: DRAFT_FORMAT,
    partialize: ({ edits, messages }) => ({
      edits: Object.fromEntries(Object.entries(edits).map(([key, draft]) => [key, withoutSecrets(draft)])),
      messages,
    }),
  }),
);

// What was read is written again at once, in case it was saved with variables in it.
if (Object.keys(useDrafts.getState().edits).length > 0) useDrafts.setState({});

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
    // What a draft was saved without is taken from the form as it is now.
    return { initial: { ...fresh, ...kept?.initial }, value: { ...fresh, ...kept?.value } };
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
