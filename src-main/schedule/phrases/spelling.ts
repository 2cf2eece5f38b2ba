/** Brings the many ways of saying a thing to the one way that the clauses know. */

const ONES = 'one two three four five six seven eight nine'.split(' ');
const TEENS = 'ten eleven twelve thirteen fourteen fifteen sixteen seventeen eighteen nineteen'.split(' ');
const SMALL = [...ONES, ...TEENS];
const TENS = 'twenty thirty forty fifty sixty seventy eighty ninety'.split(' ');
const NUMBER_WORDS = new RegExp(
  String.raw`\b(?:(${TENS.join('|')})(?:[ -](${ONES.join('|')}))?|(${SMALL.join('|')}))\b`,
  'g',
);
const ORDINALS = 'first second third fourth fifth sixth seventh eighth ninth tenth'.split(' ');
const ORDINAL_WORDS = new RegExp(
  String.raw`\b(${ORDINALS.filter((word) => word !== 'second').join('|')})\b`,
  'g',
);
const ORDINAL_DIGITS = '1st 2nd 3rd 4th 5th 6th 7th 8th 9th 10th'.split(' ');

const SAME_MEANING: [RegExp, string][] = [
  [/\b([ap])\.m\b\.?/g, '$1m'],
  [/(?<=[a-z])\.(?= |,|$)|[.!]$/g, ''],
  [/ ?& ?| \+ /g, ' and '],
  [/ ?@ ?/g, ' at '],
  [/ ?\bo'? ?clock\b/g, ''],
  [/\b12(?::00)? ?(noon|midnight)\b/g, '$1'],
  [/\b(?:each|once (?:a|an|per|every|each))\b/g, 'every'],
  [/\bevery single\b/g, 'every'],
  [/\beveryday\b|\bdaily\b/g, 'every day'],
  [/\bnightly\b/g, 'every night'],
  [/\bhalf[ -]hourly\b/g, 'every 30 minutes'],
  [/\bhourly\b/g, 'every hour'],
  [/\b(?:fortnightly|bi-?weekly|every fortnight)\b/g, 'every 2 weeks'],
  [/\bweekly\b/g, 'every week'],
  [/\bmonthly\b/g, 'every month'],
  [/\b(?:yearly|annually)\b/g, 'every year'],
  [/\b(?:an?|1) hour and a half\b|(?<=every )hour and a half\b/g, '90 minutes'],
  [/\b(\d+) and a half\b/g, '$1.5'],
  [/(?:\ba )?\bhalf[ -](?:an )?hour\b/g, '30 minutes'],
  [/(?:\ba )?\bquarter[ -](?:of an )?hour\b/g, '15 minutes'],
  [/\bquarterly\b|\bevery quarter\b/g, 'every 3 months'],
  [/\bhalf past (\d\d?)(?!\d)/g, '$1:30'],
  [/(?:\ba )?\bquarter past (\d\d?)(?!\d)/g, '$1:15'],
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
  [/\b(?:start|beginning) of\b/g, '1st of'],
  [/\bend of\b/g, 'last day of'],
  [/\bof month\b/g, 'of the month'],
  [/\bmonth[ -]end\b/g, 'last day of the month'],
  // "Second" is also a unit.
  [/(?<!\d )\bsecond\b(?!$| at\b| from\b)/g, '2nd'],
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

export function respell(tidied: string): string {
  const digits = tidied
    .toLowerCase()
    .replaceAll(NUMBER_WORDS, numberOf)
    .replaceAll(ORDINAL_WORDS, (word) => ORDINAL_DIGITS[ORDINALS.indexOf(word)] ?? word);
  return SAME_MEANING.reduce((text, [pattern, meaning]) => text.replaceAll(pattern, meaning), digits).trim();
}
