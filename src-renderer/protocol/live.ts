import { useEffect, useMemo } from 'react';
import { createStore, useStore, type StoreApi } from 'zustand';
import { messageOf } from '../../src-shared/errors.ts';

/** Notifications that arrive within one frame cost one render. */
const BATCH_MS = 16;
/** Reading all the records would compete with drawing the first few. */
const FIRST_SCREEN_MS = 250;
/** A paged list that is left open starts again from its first page once this many records have arrived. */
export const MAX_ARRIVALS = 2000;

export interface Source<Item> {
  /** Reports each change as the whole record, or null when it is gone. Returns a function that stops. */
  listen(report: (id: string, item: Item | null) => void): () => void;
  fetch(page: { before?: string; limit?: number }): Promise<Item[]>;
  /** The few that a first screen needs, where all take long to read. */
  fetchFirst?(): Promise<Item[]>;
  /** Absent when one fetch gives everything. */
  pageSize?: number;
}

export interface LiveState<Item> {
  items: ReadonlyMap<string, Item>;
  /** The first few are there. */
  begun: boolean;
  loaded: boolean;
  /** There is no further page. */
  complete: boolean;
  error: string | null;
}

export interface Live<Item> extends StoreApi<LiveState<Item>> {
  start(): () => void;
  /** Fetches the next page, or the one that failed. */
  load(): void;
  /** Shows a record from a reply, unless a notification got there first. */
  adopt(item: Item): void;
}

/**
 * Mirrors records that the core owns. A reply only ever fills gaps: a notification carries the whole record
 * and every later change brings another, so what a notification said is never replaced by a slower reply.
 */
export function createLive<Item extends { id: string }>(source: Source<Item>): Live<Item> {
  const empty: LiveState<Item> = {
    items: new Map(),
    begun: false,
    loaded: false,
    complete: false,
    error: null,
  };
  const store = createStore(() => empty);
  const batch = new Map<string, Item | null>();
  let timer: ReturnType<typeof setTimeout> | undefined;
  /** The fetch under way, as the ids that went while it was. */
  let fetching: Set<string> | undefined;
  let before: string | undefined;
  let arrivals = 0;

  function reset(): void {
    clearTimeout(timer);
    batch.clear();
    timer = fetching = before = undefined;
    arrivals = 0;
    store.setState(empty);
  }

  function flush(): void {
    const items = new Map(store.getState().items);
    for (const [id, item] of batch) {
      if (!items.has(id)) arrivals += 1;
      if (item) items.set(id, item);
      else items.delete(id);
    }
    batch.clear();
    timer = undefined;
    if (source.pageSize && arrivals > MAX_ARRIVALS) {
      reset();
      void load();
    } else store.setState({ items });
  }

  function report(id: string, item: Item | null): void {
    if (!item) fetching?.add(id);
    batch.set(id, item);
    timer ??= setTimeout(flush, BATCH_MS);
  }

  function filled(found: Item[]): Map<string, Item> {
    const items = new Map(store.getState().items);
    for (const item of found) if (!items.has(item.id)) items.set(item.id, item);
    return items;
  }

  async function load(): Promise<void> {
    if (fetching || store.getState().complete) return;
    const gone = (fetching = new Set<string>());
    try {
      if (source.fetchFirst) {
        const first = await source.fetchFirst();
        if (fetching !== gone) return;
        store.setState({ items: filled(first.filter(({ id }) => !gone.has(id))), begun: true });
        await new Promise((resolve) => setTimeout(resolve, FIRST_SCREEN_MS));
      }
      const page = await source.fetch({ limit: source.pageSize, ...(before && { before }) });
      if (fetching !== gone) return;
      before = page.at(-1)?.id;
      const complete = page.length < (source.pageSize ?? Infinity);
      fetching = undefined;
      store.setState({
        items: filled(page.filter(({ id }) => !gone.has(id))),
        begun: true,
        loaded: true,
        complete,
        error: null,
      });
    } catch (error) {
      if (fetching !== gone) return;
      fetching = undefined;
      store.setState({ error: messageOf(error) });
    }
  }

  return {
    ...store,
    load: () => void load(),
    adopt: (item) => store.setState({ items: filled([item]) }),
    start() {
      const stopListening = source.listen(report);
      void load();
      return () => {
        stopListening();
        reset();
      };
    },
  };
}

/** Mirrors the records that belong to `id` for as long as the component is shown. */
export function useLive<Item extends { id: string }>(
  sourceOf: (id: string) => Source<Item>,
  id: string,
): Live<Item> {
  const live = useMemo(() => createLive(sourceOf(id)), [sourceOf, id]);
  useEffect(() => live.start(), [live]);
  return live;
}

export function useItem<Item>(live: Live<Item>, id: string | undefined): Item | undefined {
  return useStore(live, ({ items }) => (id === undefined ? undefined : items.get(id)));
}

/** `order` must keep its identity between renders. */
export function useSorted<Item>(live: Live<Item>, order: (a: Item, b: Item) => number): Item[] {
  const items = useStore(live, (state) => state.items);
  return useMemo(() => [...items.values()].sort(order), [items, order]);
}
