import type { Params } from '../../../src-shared/protocol.ts';
import { DAY, HOUR, MINUTE } from '../../host/durations.ts';
import { wallAt, type ZoneOffsets } from './wall-time.ts';

/** Early enough that a morning's routines run. */
const MORNING_HOUR = 6;

type Pause = (now: number, zone: ZoneOffsets) => Params<'app.pause'>;

function lasting(ms: number): Pause {
  return (now) => ({ until: new Date(now + ms).toISOString() });
}

/** With no offset, so that the core places it across a clock change in the night. */
const untilMorning: Pause = (now, zone) => {
  const day = new Date(Date.parse(wallAt(now, zone)) + DAY - MORNING_HOUR * HOUR);
  day.setUTCHours(MORNING_HOUR, 0);
  return { until: day.toISOString().slice(0, 16) };
};

/** The choices under Pause all. */
export const PAUSES: Record<string, Pause> = {
  'For 30 minutes': lasting(30 * MINUTE),
  'For 1 hour': lasting(HOUR),
  'For 4 hours': lasting(4 * HOUR),
  [`Until ${MORNING_HOUR} in the morning`]: untilMorning,
  'Until I resume': () => ({}),
};
