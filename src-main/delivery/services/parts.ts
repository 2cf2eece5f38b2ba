import type { Destination, Part, Post } from './post.ts';
import { pingParts, webhookParts } from './webhook.ts';

/** A post in the service's own formatting, split or attached by its limits. */
export function partsOf(to: Destination, post: Post): Part[] {
  return to.kind === 'ping' ? pingParts(to.url, post) : 'url' in to ? webhookParts(to.url, post) : [];
}
