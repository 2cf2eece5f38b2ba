/** Brings the many ways of saying a thing to the one way that the clauses know. */
import { ordinal } from '../english.ts';

const ONES = 'one two three four five six seven eight nine'.split(' ');
const TEENS = 'ten eleven twelve thirteen fourteen fifteen sixteen seventeen eighteen nineteen'.split(' ');
const SMALL = [...ONES, ...TEENS];
const TENS = 'twenty thirty forty fifty sixty seventy eighty ninety'.split(' ');
const NUMBER_WORDS = new RegExp(
  String.raw`\b(?:(${TENS.join('|')})(?:[ -](${ONES.join('|')}))?|(${SMALL.join('|')}))\b`,
  'g',
);
const ORDINALS = [
  ...'first second third fourth fifth sixth seventh eighth ninth tenth eleventh twelfth'.split(' '),
  ...TEENS.slice(3).map((teen) => `${teen}th`),
];
const ORDINAL_WORDS = new RegExp(
  String.raw`\b(?:(?:twenty|thirty)[ -])?(${ORDINALS.join('|')}|twentieth|thirtieth)\b`,
  'g',
);

const SAME_MEANING: [RegExp, string][] = [
  [/\b([ap])\.m\b\.?/g, '$1m'],
  [/(?<=[a-z])\.(?= |,|$)|[.!]$/g, ''],
  [/ ?& ?|(?<!utc|gmt) \+ /g, ' and '],
  [/ ?@ ?/g, ' at '],
  [/^\d+ ?o'? ?clock/g, 'at $&'],
  [/ ?\bo'? ?clock\b/g, ''],
  [/\b12(?::00)? ?(noon|midnight)\b/g, '$1'],
  [/\beach\b/g, 'every'],
  [/\bevery single\b/g, 'every'],
  [/\beveryday\b|\bdaily\b/g, 'every day'],
  [/\bnightly\b/g, 'every night'],
  [/\bhalf[ -]hourly\b/g, 'every 30 minutes'],
  [/\bhourly\b/g, 'every hour'],
  [/\b(?:fortnightly|(?:every|once a) fortnight)\b/g, 'every 2 weeks'],
  [/(?<!bi-)\bweekly\b/g, 'every week'],
  [/(?<!bi-)\bmonthly\b/g, 'every month'],
  [/\b(?:yearly|annually)\b/g, 'every year'],
  [/\bonce (?:a|per|every) (day|week|month)\b/g, '1 time a $1'],
  [/\bonce (?:a|an|per|every)\b/g, 'every'],
  [/\b(?:an?|1) hour and a half\b|(?<=every )hour and a half\b/g, '90 minutes'],
  [/\b(\d+)(?: and a half| 1\/2| ?1⁄2)\b/g, '$1.5'],
  [/(?:\ba )?\b(?:half|(?<!\d )1[/⁄]2)[ -](?:an )?hour\b/g, '30 minutes'],
  [/(?:\ba )?\bquarter[ -](?:of an )?hour\b/g, '15 minutes'],
  [/\bquarterly\b/g, 'every quarter'],
  // With a point, since "3:30" can pass for the 24-hour clock and "half past 3" cannot.
  [/\bhalf past (\d\d?)(?!\d)/g, '$1.30'],
  [/(?:\ba )?\bquarter past (\d\d?)(?!\d)/g, '$1.15'],
  [/\b(\d\d?)(?=(?:(?:,| and) \d\d?){1,11}(?: min(?:ute)?s?)? past\b)/g, '$1 past'],
  [/\bhalf past\b/g, ':30'],
  [/(?:\ba )?\bquarter past\b/g, ':15'],
  [/\b(?:on|at the top of) the hour\b/g, ':00'],
  [/\bweek ?night(s?)\b/g, 'weekday$1 night'],
  [/\b(?:week|work|working|business) ?day(s?)\b/g, 'weekday$1'],
  [/\btonight\b/g, 'today night'],
  [/\bthis (morning|afternoon|evening)\b/g, 'today $1'],
  [/\b(?:tmrw?|tomorow|tommorr?ow)\b/g, 'tomorrow'],
  [/\balternate\b|\balternating\b/g, 'every other'],
  [/\btwice\b/g, '2 times'],
  [/\bfinal\b/g, 'last'],
  [/\bpenultimate\b|\bnext[ -]to[ -]last\b/g, '2nd last'],
  [/\blast(?: ([a-z]+))? but 1\b/g, '2nd last $1'],
  [/\b(?:start|beginning) of\b/g, '1st of'],
  [/\bend of\b/g, 'last day of'],
  [/\bof month\b/g, 'of the month'],
  [/\bmonth[ -]end\b/g, 'last day of the month'],
  // "Second" is also a unit.
  [/(?<!\d )\bsecond\b(?!$| at\b| from\b)|(?<=the )second\b/g, '2nd'],
  [/ {2,}/g, ' '],
];

/** The text without what pasting adds: invisible characters, odd spaces and dashes, and quotation marks around it. */
export function tidy(text: string): string {
  return text
    .normalize('NFKC')
    .replaceAll(/\p{Cf}/gu, '')
    .replaceAll(/[\p{Pd}\u2212]/gu, '-')
    .replaceAll(/[‘’]/g, "'")
    .replaceAll(/\s+/g, ' ')
    .trim()
    .replace(/^["'`“](.*)["'`”]$/, '$1')
    .trim();
}

function numberOf(_: string, tens?: string, ones?: string, small?: string): string {
  const base = tens === undefined ? 0 : 20 + 10 * TENS.indexOf(tens);
  return String(base + SMALL.indexOf(ones ?? small ?? '') + 1);
}

function ordinalOf(words: string, word: string): string {
  if (words === 'second') return words;
  const base = words.startsWith('twent') ? 20 : /^thirt[yi]/.test(words) ? 30 : 0;
  return ordinal(base + ORDINALS.indexOf(word) + 1);
}

export function respell(tidied: string): string {
  const digits = tidied.toLowerCase().replaceAll(ORDINAL_WORDS, ordinalOf).replaceAll(NUMBER_WORDS, numberOf);
  return SAME_MEANING.reduce((text, [pattern, meaning]) => text.replaceAll(pattern, meaning), digits).trim();
}
