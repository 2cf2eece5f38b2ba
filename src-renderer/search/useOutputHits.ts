import { useEffect, useState } from 'react';
import { isError, type Reply } from '../../src-shared/errors.ts';
import type { OutputHit } from '../../src-shared/overview.ts';
import { call } from '../protocol/call.ts';

const HITS_AT_A_TIME = 20;

interface Found {
  query: string;
  hits: OutputHit[];
  /** Null once all of history has been searched. */
  next: number | null;
}

interface Hits {
  reply: Reply<Found> | undefined;
  /** More may still arrive unasked. */
  searching: boolean;
  showMore(): void;
}

/** The core answers in short pages so as never to hold up a run. This asks on until there is enough to show. */
export function useOutputHits(query: string): Hits {
  const [reply, setReply] = useState<Reply<Found>>();
  const [asked, setAsked] = useState({ query, count: 0 });
  const wanted = (asked.query === query ? asked.count : 0) + HITS_AT_A_TIME;
  const found = reply && !isError(reply) && reply.query === query ? reply : undefined;
  const searching = !found || (found.next !== null && found.hits.length < wanted);
  useEffect(() => {
    let overtaken = false;
    if (searching)
      void call('search.output', { query, from: found?.next ?? undefined }).then((page) => {
        if (overtaken) return;
        setReply(
          isError(page) ? page : { query, hits: [...(found?.hits ?? []), ...page.hits], next: page.next },
        );
      });
    return () => {
      overtaken = true;
    };
  }, [query, found, searching]);
  return { reply, searching, showMore: () => setAsked({ query, count: found?.hits.length ?? 0 }) };
}
