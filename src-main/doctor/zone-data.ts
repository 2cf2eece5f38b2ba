import type { Check } from '../../src-shared/doctor.ts';
import type { Zones } from '../schedule/zones.ts';

/** A version names only its year. Every year so far has had a release by then. */
const FIRST_RELEASE_BY = '07-01';

export function checkZoneData(zones: Pick<Zones, 'data' | 'computer'>, now: number): Check {
  const title = 'Time zone data';
  const { source, version } = zones.data();
  const from = source === 'system' ? 'the operating system' : 'the runtime that Routines runs on';
  const { name, problem } = zones.computer();
  if (problem) {
    return {
      title,
      status: 'warning',
      detail: `Version ${version} from ${from}. ${problem} Times are shown in UTC, and each new routine must name its zone.`,
      fix: 'Set TZ to a zone such as Europe/Berlin, or unset it, and start Routines again.',
    };
  }
  const detail = `Version ${version} from ${from}. This computer is in ${name}.`;
  const year = Number.parseInt(version);
  if (now < Date.parse(`${year + 1}-${FIRST_RELEASE_BY}`)) return { title, status: 'ok', detail };
  return {
    title,
    status: 'warning',
    detail: `${detail} These rules are old, so times may be an hour off where a country has changed its clocks since.`,
    fix:
      process.platform === 'win32'
        ? 'Update Routines.'
        : 'Install the system updates (on Linux, the tzdata package). New rules apply within an hour.',
  };
}
