import type { Place } from './notice.ts';
import type { Call, NotificationName, Payload } from './protocol.ts';

export const CALL_CHANNEL = 'routines:call';
export const EVENT_CHANNEL = 'routines:event';
/** That channel carries lists of these. */
export type SentEvent = [name: string, payload: object];

/** A window that opens for a purpose finds its first place, as JSON, in this query parameter. */
export const PLACE_PARAMETER = 'place';
/** And in this one, the locale whose clock and week it should use. */
export const LOCALE_PARAMETER = 'locale';

/** The protocol's notifications, and what only the desktop can tell its window. */
export type WindowEvents = { [Name in NotificationName]: Payload<Name> } & {
  'window.navigate': { place: Place };
};

/** All that the window can reach, as `window.routines`. */
export interface Bridge {
  call: Call;
  /** Returns a function that stops listening. */
  on<Name extends keyof WindowEvents>(
    name: Name,
    listener: (payload: WindowEvents[Name]) => void,
  ): () => void;
}
