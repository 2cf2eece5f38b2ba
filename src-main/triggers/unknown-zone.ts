import { DESKTOP, endNotice, raiseNotice } from '../delivery/notices.ts';
import type { Commit } from '../store/store.ts';

const KEY = 'unknown zone';

/** At a start. Routines keep their own zones, so this is for the desktop and not for channels. */
export function warnOfUnknownZone(commit: Commit): void {
  const { problem } = commit.zones.computer();
  if (!problem) return endNotice(commit, KEY);
  const body = `${problem} Times are shown, and daily limits counted, in UTC. Set TZ to a zone, such as Europe/Berlin, and start Routines again.`;
  raiseNotice(commit, { key: KEY, summary: "The computer's time zone is not known", body }, [DESKTOP]);
}
