import { distance } from 'fastest-levenshtein';
import { quote } from '../../../src-shared/calendar-text.ts';

/** Intl still calls these zones by names that the zone database has retired. */
const RENAMED = new Map(
  Object.entries({
    'africa/asmera': 'Africa/Asmara',
    'america/buenos_aires': 'America/Argentina/Buenos_Aires',
    'america/catamarca': 'America/Argentina/Catamarca',
    'america/coral_harbour': 'America/Atikokan',
    'america/cordoba': 'America/Argentina/Cordoba',
    'america/godthab': 'America/Nuuk',
    'america/indianapolis': 'America/Indiana/Indianapolis',
    'america/jujuy': 'America/Argentina/Jujuy',
    'america/louisville': 'America/Kentucky/Louisville',
    'america/mendoza': 'America/Argentina/Mendoza',
    'asia/calcutta': 'Asia/Kolkata',
    'asia/katmandu': 'Asia/Kathmandu',
    'asia/rangoon': 'Asia/Yangon',
    'asia/saigon': 'Asia/Ho_Chi_Minh',
    'atlantic/faeroe': 'Atlantic/Faroe',
    'europe/kiev': 'Europe/Kyiv',
    'pacific/enderbury': 'Pacific/Kanton',
    'pacific/ponape': 'Pacific/Pohnpei',
    'pacific/truk': 'Pacific/Chuuk',
  }),
);

/** What people call a zone when they do not use its city. Several zones mean that the word is ambiguous. */
const NICKNAMES: [words: string, ...zones: string[]][] = [
  ['et est edt eastern', 'America/New_York'],
  ['ct cdt central', 'America/Chicago'],
  ['cst', 'America/Chicago', 'Asia/Shanghai'],
  ['mt mdt mountain', 'America/Denver'],
  ['mst', 'America/Denver', 'America/Phoenix'],
  ['pt pst pdt pacific la san_francisco seattle california', 'America/Los_Angeles'],
  ['nyc boston', 'America/New_York'],
  ['bst uk british', 'Europe/London'],
  ['cet cest central_european germany german', 'Europe/Berlin'],
  ['eet eest', 'Europe/Athens'],
  ['ist', 'Asia/Kolkata', 'Europe/Dublin', 'Asia/Jerusalem'],
  ['india indian delhi new_delhi mumbai bangalore calcutta', 'Asia/Kolkata'],
  ['china beijing', 'Asia/Shanghai'],
  ['jst japan', 'Asia/Tokyo'],
  ['kst korea', 'Asia/Seoul'],
  ['aest aedt', 'Australia/Sydney'],
  ['nzst nzdt new_zealand', 'Pacific/Auckland'],
  ['kiev', 'Europe/Kyiv'],
  ['gmt zulu', 'UTC'],
];

/** The zones that people know by a nickname. */
export const WELL_KNOWN_ZONES = NICKNAMES.flatMap(([, ...zones]) => zones);

/** Intl takes other short names too, with surprises: to it BST is Bangladesh, and EST has no summer time. */
const SHORT_NAMES = new Set('utc uct gmt cet eet met wet hst prc roc rok'.split(' '));

export function modernName(name: string): string {
  return RENAMED.get(name.toLowerCase()) ?? name;
}

/** One spelling for all the ways to type a name. */
export function nameKey(text: string): string {
  const plain = text.normalize('NFKD').replaceAll(/\p{M}/gu, '').trim().toLowerCase();
  return plain.replaceAll(/\s+/g, '_').replaceAll(/_?\/_?/g, '/');
}

export function couldBeZoneName(key: string): boolean {
  return /^[a-z][\w+/-]*$/.test(key) && (key.length !== 3 || SHORT_NAMES.has(key));
}

function cityOf(name: string): string {
  return name.slice(name.lastIndexOf('/') + 1).toLowerCase();
}

/** The zones that a city or a nickname can mean. */
export function zonesCalled(text: string, names: string[]): string[] {
  const key = nameKey(text);
  const [, ...zones] = NICKNAMES.find(([words]) => words.split(' ').includes(key)) ?? [''];
  return zones.length > 0 ? zones : names.filter((name) => cityOf(name) === key);
}

export function unknownZoneMessage(text: string, names: string[]): string {
  const city = cityOf(nameKey(text));
  const meant = zonesCalled(city, names);
  if (meant.length === 0) {
    const closest = names.reduce((a, b) => (distance(city, cityOf(b)) < distance(city, cityOf(a)) ? b : a));
    if (distance(city, cityOf(closest)) <= city.length / 3) meant.push(closest);
  }
  const fix =
    meant.length > 0
      ? `Did you mean ${meant.join(' or ')}?`
      : 'Use a region and city, such as Europe/Berlin, or UTC.';
  return `${quote(text)} is not the name of a time zone. ${fix}`;
}
