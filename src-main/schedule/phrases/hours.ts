/** Settles which half of the day a phrase's hours are in. */
import { quote, readTimeOfDay } from '../../../src-shared/calendar-text.ts';
import { DAY_MINUTES } from '../calendar.ts';
import { refusePhrase } from './draft.ts';
import type { DayPart, Draft, Facts } from './draft.ts';

const NOON = 12 * 60;
export const DEFAULT_TIME = 9 * 60;
/** Before this, a time "at night" is on the next date. */
export const DAWN = 6 * 60;

/** Each part covers the twelve hours from `from`. */
const DAY_PARTS: Record<DayPart, { usual: number; from: number }> = {
  morning: { usual: DEFAULT_TIME, from: 0 },
  afternoon: { usual: 15 * 60, from: NOON },
  evening: { usual: 18 * 60, from: NOON },
  night: { usual: 21 * 60, from: 18 * 60 },
};

function exactly(text: string): number {
  const minutes = readTimeOfDay(text);
  return typeof minutes === 'number' ? minutes : refusePhrase(minutes.problem);
}

/** "5" and "5:30" could be either half of the day; "05:30", "17:30" and "5pm" could not. */
function isLoose(text: string): boolean {
  return /^(?:[1-9]|1[0-2])(?:[:.]\d\d)?$/.test(text);
}

/** Times are said in order, so "9 and 5" ends in the afternoon and "2 to 4pm" begins there. */
function inOrder(texts: string[]): number[] {
  const times: number[] = [];
  for (const [index, text] of texts.entries()) {
    const time = exactly(text);
    const previous = times.at(-1) ?? 0;
    const following = texts.slice(index + 1).find((later) => !isLoose(later));
    const followsOn = time < previous && time + NOON > previous;
    const leadsOn =
      following?.endsWith('pm') && texts.slice(index + 1).every((later) => exactly(later) % NOON > time);
    times.push(isLoose(text) && time < NOON && (followsOn || leadsOn) ? time + NOON : time);
  }
  return times;
}

function during(part: DayPart, text: string): number {
  const { from } = DAY_PARTS[part];
  const time = exactly(text);
  const fits = (candidate: number): boolean => (candidate - from + DAY_MINUTES) % DAY_MINUTES < NOON;
  if (fits(time)) return time;
  if (isLoose(text)) return (time + NOON) % DAY_MINUTES;
  return refusePhrase(`${quote(text)} is not in the ${part}. Change one of them.`);
}

/** Minutes since midnight; undefined when the phrase names no time. */
export function takeTimes(draft: Draft, trim = (text: string): string => text): number[] | undefined {
  const texts = draft.take('times')?.map(trim);
  const parts = [...new Set(draft.take('dayParts'))];
  const [only] = parts;
  if (only === undefined) return texts && inOrder(texts);
  if (!texts) return parts.map((part) => DAY_PARTS[part].usual);
  if (parts.length > 1 && parts.length !== texts.length) {
    refusePhrase('Give one time for each part of the day, or write the times like 8am and 6pm.');
  }
  return texts.map((text, index) => during(parts[index] ?? only, text));
}

export function windowEnds({ from, to, nextDay }: Facts['window']): [number, number] {
  // The end of the day, which as a time of day would be its start.
  if (/^24(:00)?$/.test(to)) return [exactly(from), DAY_MINUTES - 1];
  const [start = 0, end = 0] = nextDay ? [from, to].map(exactly) : inOrder([from, to]);
  if (nextDay && end >= start)
    refusePhrase('A window is shorter than a day. End it before the time it starts.');
  const eveningStart = isLoose(from) && to.endsWith('am') && start > end && start < NOON;
  return [eveningStart ? start + NOON : start, end];
}
