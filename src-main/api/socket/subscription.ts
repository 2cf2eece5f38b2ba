import { Refusal } from '../../../src-shared/errors.ts';
import { NOTIFICATIONS } from '../../../src-shared/protocol.ts';

const NAMES = Object.keys(NOTIFICATIONS);
const QUOTED_CHARS = 60;

/** The notifications that a `subscribe` request asks for: each by name, as `namespace.*`, or all as `*`. */
export function subscribedNames(params: Record<string, unknown>): Set<string> {
  const { events, ...others } = params;
  const [unknownField] = Object.keys(others);
  if (unknownField !== undefined) {
    const field = unknownField.slice(0, QUOTED_CHARS);
    throw new Refusal('invalid_params', `subscribe takes only "events". Remove "${field}".`, field);
  }
  if (!Array.isArray(events) || !events.every((pattern) => typeof pattern === 'string')) {
    throw new Refusal('invalid_params', 'Give "events" as a list, such as ["routine.*"].', 'events');
  }
  return new Set([...new Set(events)].flatMap(namesMatching));
}

function namesMatching(typed: string): string[] {
  const pattern = typed.trim().toLowerCase();
  const names = NAMES.filter((name) => ['*', name, name.replace(/\..*/, '.*')].includes(pattern));
  if (names.length > 0) return names;
  throw new Refusal(
    'invalid_params',
    `No notification matches "${typed.slice(0, QUOTED_CHARS)}". Choose from ${NAMES.join(', ')}.`,
    'events',
  );
}
