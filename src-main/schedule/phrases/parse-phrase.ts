import { readDateTime } from '../../../src-shared/calendar-text.ts';
import { Refusal } from '../../../src-shared/errors.ts';
import { LIMITS } from '../../../src-shared/limits.ts';
import { scheduleSchema } from '../../../src-shared/schedule.ts';
import type { Schedule } from '../../../src-shared/schedule.ts';
import { DAY_MINUTES, HOUR_MS, dayOf } from '../calendar.ts';
import { instantInWords } from '../instants.ts';
import { compileSchedule, settleSchedule } from '../timetable.ts';
import { wallOf } from '../zone.ts';
import type { Zone } from '../zone.ts';
import type { Zones } from '../zones.ts';
import { refusePhrase } from './draft.ts';
import type { Draft } from './draft.ts';
import { monthlyPhrase } from './monthly-phrase.ts';
import { oncePhrase } from './once-phrase.ts';
import { readClauses, readZone } from './read-clauses.ts';
import { intervalPhrase, weeklyPhrase } from './repeating-phrase.ts';
import { respell, tidy } from './spelling.ts';

export interface PhraseContext {
  zones: Zones;
  /** Used unless the phrase names another. */
  zone: Zone;
  now: number;
}

export interface ParsedPhrase {
  schedule: Schedule;
  zone: Zone;
}

const LOOKS_LIKE_CRON =
  /^(?:@[a-z]+(?: |$)|[\d,/-]*\*|[\d,/-]+ [\d,/-]*\*|[\d,/-]+ [\d,/-]+ [\d*?L,/-]+ \S+ \S)/i;
const MAX_OFFSET_HOURS = 12;

function readCron(text: string, { zones, zone }: PhraseContext): ParsedPhrase | undefined {
  const [, zoneName, rest = text] = /^(?:CRON_)?TZ=(\S+) (.*)/i.exec(text) ?? [];
  if (!LOOKS_LIKE_CRON.test(rest)) return undefined;
  const fields = rest.split(' ');
  const size = rest.startsWith('@') ? 1 : 5;
  const tail = fields.slice(size).join(' ').toLowerCase().replace(/^in /, '');
  const reading = zoneName === undefined ? readZone(tail, zones) : undefined;
  const named = reading?.words === tail ? reading.facts.zone : undefined;
  return {
    schedule: { kind: 'cron', expression: named ? fields.slice(0, size).join(' ') : rest },
    zone: named ?? (zoneName === undefined ? zone : zones.get(zoneName)),
  };
}

/** A fixed offset as a zone. The database's signs are the reverse of everyone else's. */
function takeOffsetZone(draft: Draft, zones: Zones): Zone | undefined {
  const offset = draft.has('zone') ? undefined : draft.take('offset');
  if (offset === undefined) return undefined;
  const hours = offset / HOUR_MS;
  if (!Number.isInteger(hours) || Math.abs(hours) > MAX_OFFSET_HOURS) {
    refusePhrase(`Name a place instead of ${draft.said('offset')}, as in "Kolkata time".`);
  }
  return zones.get(`Etc/GMT${hours > 0 ? '-' : '+'}${Math.abs(hours)}`);
}

function repeatingPhrase(draft: Draft, today: number): Schedule {
  draft.take('repeats');
  const cadence = draft.take('cadence');
  if (cadence !== undefined) return intervalPhrase(draft, cadence);
  const { unit, count = 1 } = draft.peek('period') ?? {};
  if (unit === 'month' || unit === 'year' || draft.has('monthDays', 'nthWeekdays', 'months', 'date')) {
    return monthlyPhrase(draft);
  }
  if (
    unit === 'day' &&
    count > 1 &&
    !draft.has('times', 'dayParts', 'weekdays', 'exceptWeekdays', 'window')
  ) {
    draft.take('period');
    return intervalPhrase(draft, count * DAY_MINUTES);
  }
  return weeklyPhrase(draft, today);
}

function readWords(text: string, { zones, zone: usual, now }: PhraseContext): ParsedPhrase {
  const draft = readClauses(respell(text), zones);
  const saysWhen = draft.has('times', 'dayParts', 'weekdays', 'date', 'delay', 'window');
  const byRule = draft.has('cadence', 'period', 'monthDays', 'nthWeekdays', 'months');
  if (!saysWhen && !byRule) refusePhrase('Say when, as in "every weekday at 9" or "in 40 minutes".');
  const named = draft.take('zone');
  const severalDays = (draft.peek('weekdays')?.length ?? 0) > 1;
  const repeats = byRule || severalDays || draft.has('repeats', 'exceptWeekdays');
  if (draft.has('once') || !repeats) {
    return { schedule: oncePhrase(draft, named ?? usual, now), zone: named ?? usual };
  }
  const zone = named ?? takeOffsetZone(draft, zones) ?? usual;
  return { schedule: repeatingPhrase(draft, dayOf(wallOf(now, zone))), zone };
}

function readTimestamp(text: string, { zone }: PhraseContext): ParsedPhrase | undefined {
  const at = text.replace(/^(?:once,? )?(?:at |on )?/i, '');
  const read = readDateTime(at);
  const isTimestamp = 'problem' in read ? /^\d{4}-?\d\d-?\d\dt\S+$/i.test(at) : read.hasTime;
  return isTimestamp ? { schedule: { kind: 'once', at }, zone } : undefined;
}

function checked({ schedule: read, zone }: ParsedPhrase, now: number): ParsedPhrase {
  const parsed = scheduleSchema.safeParse(read);
  if (!parsed.success) refusePhrase(parsed.error.issues.map((issue) => issue.message).join(' '));
  const schedule = settleSchedule(parsed.data, zone, now);
  if (compileSchedule(schedule, zone, now).next(now) === undefined) {
    refusePhrase(
      `That time has passed: it is now ${instantInWords(now, zone)} in ${zone.name}. Choose a later one.`,
    );
  }
  return { schedule, zone };
}

/** Turns what a person types into a schedule. Every word is either used or named in a refusal. */
export function parsePhrase(text: string, context: PhraseContext): ParsedPhrase {
  if (text.length > LIMITS.phraseChars) {
    refusePhrase(
      `The phrase is longer than ${LIMITS.phraseChars.toLocaleString('en')} characters. Shorten it.`,
    );
  }
  const plain = tidy(text);
  try {
    return checked(
      readCron(plain, context) ?? readTimestamp(plain, context) ?? readWords(plain, context),
      context.now,
    );
  } catch (error) {
    // Whichever part found the fault, the parameter at fault is the text.
    throw error instanceof Refusal ? new Refusal(error.code, error.message, 'text') : error;
  }
}
