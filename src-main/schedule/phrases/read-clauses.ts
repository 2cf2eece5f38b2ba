import { closest, distance } from 'fastest-levenshtein';
import { MONTH_NAMES, WEEKDAY_NAMES, quote } from '../../../src-shared/calendar-text.ts';
import { zonesCalled } from '../zone-data/zone-names.ts';
import type { Zones } from '../zones.ts';
import { CLAUSES, JOINING } from './clauses.ts';
import type { Clause } from './clauses.ts';
import { Draft, refusePhrase } from './draft.ts';
import type { Facts } from './draft.ts';

export interface Reading {
  facts: Partial<Facts>;
  words: string;
}

const VOCABULARY = [
  ...[...WEEKDAY_NAMES, ...MONTH_NAMES].map((name) => name.toLowerCase()),
  ...'every daily weekly monthly hourly weekday weekdays weekend minutes hours weeks month'.split(' '),
  ...'tomorrow today morning afternoon evening midnight noon between except starting first second'.split(' '),
];
const LONGEST_PLACE_WORDS = 3;
/** Places whose names are more likely meant as something else, unless "time" follows. */
const ORDINARY_WORDS = new Set(['christmas', 'easter', 'wake', 'center', 'reunion', 'midway']);

function readClause(clauses: Clause[], text: string, at: number): Reading | undefined {
  for (const { pattern, read } of clauses) {
    pattern.lastIndex = at;
    const [words, ...groups] = pattern.exec(text) ?? [];
    if (words !== undefined) return { facts: read(...groups.map((group) => group ?? '')), words };
  }
  return undefined;
}

/** A zone at the start of `text`: "Asia/Tokyo", "Tokyo time" or "PST". */
export function readZone(text: string, zones: Zones): Reading | undefined {
  const words = /^[^,;()]*/.exec(text)?.[0].split(' ', LONGEST_PLACE_WORDS) ?? [];
  for (let count = words.length; count > 0; count--) {
    const place = words.slice(0, count).join(' ');
    const suffix = /^(?: standard| daylight)? time(?: ?zone)?\b/.exec(text.slice(place.length))?.[0] ?? '';
    if (ORDINARY_WORDS.has(place) && suffix === '') continue;
    const called = zonesCalled(place.slice(place.lastIndexOf('/') + 1), zones.names());
    const isPath = /^[a-z]+\/[a-z]/.test(place) && (count === 1 || called.length > 0);
    const [name, ...others] = isPath ? [place] : called;
    if (name === undefined) continue;
    if (others.length > 0)
      refusePhrase(`${quote(place)} could mean ${called.join(' or ')}. Write the one you mean.`);
    return { facts: { zone: zones.get(name, 'text') }, words: place + suffix };
  }
  return undefined;
}

function refuseWord(text: string): never {
  const word = /^[^ ,;()]*/.exec(text)?.[0] ?? '';
  if (/^(until|till?|ending|for)$/.test(word)) {
    refusePhrase(
      `${quote(word)} is not understood here: a phrase cannot say when a routine ends. Leave that part out.`,
    );
  }
  const meant = closest(word, VOCABULARY);
  const isTypo = !word.startsWith(meant) && distance(word, meant) <= Math.min(2, word.length / 3);
  const fix = isTypo
    ? `Did you mean "${meant}"?`
    : 'Try something like "every weekday at 9", "every 15 minutes" or "tomorrow at noon".';
  refusePhrase(`${quote(word)} is not understood here. ${fix}`);
}

/** "Monday at 9 and Friday at 5" must not become both times on both days. */
function refusePairings(readings: Reading[]): void {
  const kinds = readings.map(({ facts }) => {
    if (facts.times ?? facts.dayParts ?? facts.window) return 't';
    const everyDay = facts.period?.unit === 'day';
    return (facts.weekdays ?? facts.monthDays ?? facts.nthWeekdays ?? facts.date) || everyDay ? 'd' : '';
  });
  if (/d+t+d+t|t+d+t+d/.test(kinds.join(''))) {
    refusePhrase('A routine has the same times on all its days. Make one routine for each set of days.');
  }
}

/** Reads from left to right, and stops at the first word that is part of no clause. */
export function readClauses(text: string, zones: Zones): Draft {
  const readings = [];
  for (let at = 0; at < text.length;) {
    if (' ,;()'.includes(text.charAt(at))) {
      at++;
      continue;
    }
    const reading =
      readClause(CLAUSES, text, at) ??
      readClause([JOINING], text, at) ??
      readZone(text.slice(at), zones) ??
      refuseWord(text.slice(at));
    readings.push(reading);
    at += reading.words.length;
  }
  refusePairings(readings);
  const draft = new Draft();
  for (const { facts, words } of readings) draft.add(facts, words);
  return draft;
}
