import { isInsideCharacter, leadOf } from './layout.ts';
import type { Part, Post } from './post.ts';
import { below, type Service, textPart } from './web.ts';

/** Healthchecks keeps only the start of a longer body, and the end says more. */
const MOST_BYTES = 100_000;
const LEAD_CHARS = 10_000;

const HEALTHCHECKS: Omit<Service, 'url'> = {
  // It says these with status 200.
  meaning: (body) =>
    body.startsWith('OK (not found)') ? 404 : body.startsWith('OK (rate limited)') ? 429 : undefined,
  fixes: [[/^40[04] /, 'No check has this address. Copy it again.']],
};

export function pingParts(address: string, post: Post): Part[] {
  const path = post.event === 'ping_start' ? '/start' : post.event === 'ping_fail' ? '/fail' : undefined;
  const lead = leadOf(post).slice(0, LEAD_CHARS);
  const output = Buffer.from(post.output?.text.slice(-MOST_BYTES - 1) ?? '');
  const head = lead && output.length > 0 ? `${lead}\n\n` : lead;
  let start = Math.max(0, Buffer.byteLength(head) + output.length - MOST_BYTES);
  while (isInsideCharacter(output[start])) start++;
  const url = path ? below(address, path) : address;
  return [textPart({ ...HEALTHCHECKS, url }, head + output.toString('utf8', start))];
}
