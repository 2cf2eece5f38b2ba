/** The pieces that a phrase is made of, in the order in which they are tried. */
import { quote, readMonth, readOffset, readWeekday } from '../../../src-shared/calendar-text.ts';
import { DAY_MS, HOUR_MS, MINUTE_MS, range } from '../calendar.ts';
import { ordinalInWords, weekdayName } from '../english.ts';
import { refusePhrase, refuseUnstorable } from './draft.ts';
import type { DayPart, Facts, Period } from './draft.ts';

/** Words that could say several things. */
interface Doubt {
  doubt: string;
  options: Partial<Facts>[];
}

export interface Clause {
  pattern: RegExp;
  read: (...groups: string[]) => Partial<Facts> | Doubt;
}

const raw = String.raw;
const DAY = raw`(?:mon(?:day)?|tue(?:s(?:day)?)?|wed(?:nesday)?|thu(?:rs?(?:day)?)?|fri(?:day)?|sat(?:urday)?|sun(?:day)?)s?\b`;
const MONTH = raw`(?:jan(?:uary)?|feb(?:ruary)?|mar(?:ch)?|apr(?:il)?|may|june?|july?|aug(?:ust)?|sep(?:t(?:ember)?)?|oct(?:ober)?|nov(?:ember)?|dec(?:ember)?)\b`;
const TO = raw`(?: ?- ?| (?:to|through|thru|until|till?) )`;
const AND = raw`(?:,? and | ?[,/] ?| )`;
const DAYS = raw`(?:${DAY}(?:${TO}${DAY})?|weekdays?|weekends?(?: days?)?)`;
const DAY_LIST = raw`${DAYS}(?:${AND}${DAYS})*`;
const MONTHS = raw`${MONTH}(?:${TO}${MONTH})?`;
const NTH = raw`(?:\d\d?(?:st|nd|rd|th)|last)`;
const NTH_LIST = raw`${NTH}(?:${AND}(?:the )?${NTH})*`;
const TIME = raw`(?:noon|midday|midnight|(?:\d\d?(?:[:.h]\d\d(?::\d\d)?|h)?|\d{3,4})(?: ?[ap]m|[ap])?)`;
const UNIT = raw`(?:s|secs?|seconds?|m|mins?|minutes?|h|hrs?|hours?|d|days?|w|wks?|weeks?)(?![a-z])`;
const AMOUNT = raw`(?:\d{1,9}(?:\.\d{1,3})?[ -]?|an? )${UNIT}`;
const DURATION = raw`(?:${AMOUNT}(?:(?: and | )?${AMOUNT})*|\d\d?h[0-5]\d)`;
const DATE_NUMBER = raw`\d\d?(?:st|nd|rd|th)?(?![\d:]|\.\d| ?[ap]m\b)`;
const YEAR = raw`(?:,? (?:19[6-9]\d|[2-9]\d{3})(?![\d:]))?`;
const DATE = raw`(?:\d{4}[-/]\d\d?[-/]\d\d?|(?:the )?${DATE_NUMBER} (?:of )?${MONTH}${YEAR}|${MONTH} (?:the )?${DATE_NUMBER}${YEAR}|today|tomorrow|(?:the )?day after tomorrow|(?:next|this) ${DAY}|(?:the )?next (?:weekday|week|month|year)|(?:the )?${NTH}(?: day)? of (?:next|this) month|(?:the )?1st(?: day)? of next year|in (?:\d{1,3}|a) (?:month|year)s?)`;

const COUNT = raw`(other|\d{1,9}|(?!1st)\d\d?(?:st|nd|rd|th))`;
const PART = '(morning|afternoon|evening|night)';
/** What shows that the number before it is a time or a date. */
const NO_LENGTH = raw`(?! ?[ap]m\b| (?:of )?${MONTH}| of | past| (?:month|year)|(?:,| and) \d)`;

const UNIT_MS: Record<string, number> = { s: 1000, m: MINUTE_MS, h: HOUR_MS, d: DAY_MS, w: 7 * DAY_MS };

function clause(source: string, read: Clause['read']): Clause {
  return { pattern: new RegExp(`(?:${source})(?=[ ,;()]|$)`, 'y'), read };
}

/** The values in a list of names and ranges. A range may wrap round, as "Friday to Monday" does. */
function namedValues(
  text: string,
  name: string,
  size: number,
  read: (word: string) => number | undefined,
): number[] {
  return [...text.matchAll(new RegExp(`(${name})(?:${TO}(${name}))?`, 'g'))].flatMap(
    ([, from = '', to = from]) => {
      const [first, last] = [read(from) ?? 0, read(to) ?? 0];
      return range(first, last < first ? last + size : last).map((value) => value % size);
    },
  );
}

function weekdaysIn(text: string): number[] {
  return namedValues(
    text.replaceAll(/weekdays?/g, 'mon-fri').replaceAll(/weekends?/g, 'sat-sun'),
    DAY,
    7,
    readWeekday,
  );
}

function nthsIn(text: string): (number | 'last')[] {
  return (text.match(/\d+|last/g) ?? []).map((nth) => (nth === 'last' ? nth : Number(nth)));
}

function monthDays(nths: string): Partial<Facts> {
  return { monthDays: nthsIn(nths) };
}

function timeWindow(from: string, to: string, nextDay: string): Partial<Facts> {
  return { window: { from, to, nextDay: nextDay !== '' } };
}

function durationMs(text: string): number {
  const spelled = text.replaceAll(' and ', ' ').replace(/h\d\d$/, '$&m');
  const parts = [...spelled.matchAll(/([\d.]+|an? )[ -]?([smhdw])[a-z]*/g)];
  const amounts = parts.map(
    ([, amount = '', unit = '']) => (amount[0] === 'a' ? 1 : +amount) * (UNIT_MS[unit] ?? 0),
  );
  return Math.round(amounts.reduce((sum, ms) => sum + ms, 0));
}

function cadence(duration: string): Partial<Facts> {
  const minutes = durationMs(duration) / MINUTE_MS;
  if (minutes < 1 || !Number.isInteger(minutes)) {
    refusePhrase(`A routine cannot repeat every ${duration}. Give a whole number of minutes, 1 or more.`);
  }
  return { cadence: minutes };
}

function countOf(word: string): number {
  return word === 'other' ? 2 : Number.parseInt(word || '1', 10);
}

function period(count: string, unit: string): Partial<Facts> {
  return { repeats: true, period: { count: countOf(count), unit: unit as Period['unit'] } };
}

/** Days and weeks are counted on the calendar, so "in 2 days" keeps the time of day across a clock change. */
function delay(duration: string): Partial<Facts> {
  const ms = durationMs(duration);
  const wholeDays = ms % DAY_MS === 0 && /[\d ][dw][a-z]*$/.test(duration);
  return { once: true, delay: wholeDays ? { days: ms / DAY_MS, ms: 0 } : { days: 0, ms } };
}

function workingDelay(count: string): Partial<Facts> {
  return { once: true, delay: { days: count === 'a' ? 1 : Number(count), ms: 0, working: true } };
}

function everyNthWorkingDay(words: string, count: string): Partial<Facts> {
  if (countOf(count) === 1) return { repeats: true, weekdays: weekdaysIn('weekdays') };
  return refuseUnstorable(
    quote(words),
    `every ${ordinalInWords(countOf(count))} working day`,
    'Name the days, as in "every Monday and Thursday".',
  );
}

function countedFromEnd(words: string, nth: string, day: string): never {
  const back = Number(nth) - 1;
  const weekday = readWeekday(day);
  const what = weekday === undefined ? `${day === 'weekday' ? 'working ' : ''}day` : weekdayName(weekday);
  refuseUnstorable(
    quote(words),
    `the last ${what} but ${['one', 'two', 'three', 'four'][back - 1] ?? back}`,
    'Count from the start of the month, as in "3rd Friday of the month", or use the last.',
  );
}

function withoutUnit(words: string, amount: string, read: (duration: string) => Partial<Facts>): Doubt {
  const units = amount.includes('.') ? ['hours', 'days'] : ['minutes', 'hours', 'days'];
  return {
    doubt: `${quote(words)} has no unit: ${amount} what?`,
    options: units.map((unit) => read(`${amount} ${unit}`)),
  };
}

/** "9 30" is one time, and "9 15" could be two. */
function spacedTime(hour: string, minute: string, half: string): Partial<Facts> | Doubt {
  const one = { times: [`${hour}.${minute}${half}`] };
  if (minute.startsWith('0') || Number(minute) > (half ? 12 : 23)) return one;
  const two = { times: [hour, minute + half] };
  return { doubt: `"${hour} ${minute}" could be one time or two.`, options: [one, two] };
}

function offset(text: string): Partial<Facts> {
  return {
    offset:
      readOffset(text.replaceAll(' ', '')) ??
      refusePhrase(`${quote(text)} is not an offset. Write it like UTC+5:30.`),
  };
}

export const CLAUSES: Clause[] = [
  clause(raw`\d\d?[/.-]\d\d?[/.-]\d{2,4}|\d\d?/\d\d?`, () =>
    refusePhrase(
      'A date in numbers could have the day or the month first. Write it like 5 January or 2027-01-05.',
    ),
  ),
  clause(
    raw`((?!1st)(\d\d?)(?:st|nd|rd|th)(?:[ -](?:to|from)(?: the)?)?[ -]last(?: (${DAY}|weekday|day))?)`,
    countedFromEnd,
  ),
  clause(`(every ${COUNT} weekdays?)(?! (?:of|in) )`, everyNthWorkingDay),
  clause(`${NTH} weekday`, () =>
    refusePhrase(
      'A schedule cannot count the working days of a month yet. Name a day, as in "last Friday of the month" or "the 1st of every month".',
    ),
  ),
  clause(
    `((?:except|excluding|but not|not)(?: for| on| in| during)?(?: the)? (?:${MONTH}|${NTH}|(?:public |bank )?holidays?))`,
    (words) =>
      refusePhrase(
        `${quote(words)} is not understood here: a phrase can leave out only days of the week. Name the months to keep, or give the routine dates to skip.`,
      ),
  ),
  clause(`or the month's last day`, () => ({ shortMonths: 'last day' })),
  clause('that has 1', () => ({ shortMonths: 'passed over' })),
  clause(
    raw`(?:starting|beginning|from|as of)(?: from| on| in(?= ${MONTH}))? (?:(${DAY}),? (?=${DATE}))?(${DATE}|in (?:\d{1,3}|a) (?:day|weekday|week)s?|(?:${DAY}|${MONTH}(?: \d{4})?)(?!${TO}))`,
    (weekday, startsOn) => ({ startsOn, ...(weekday ? { startsOnWeekday: readWeekday(weekday) } : {}) }),
  ),
  clause(raw`(?:in|after) (\d{1,4}|a) weekdays?(?: from now| time|'s? time)?`, workingDelay),
  clause(raw`(\d{1,4}|a) weekdays? (?:from now|later)`, workingDelay),
  clause(`(?:in|after) (${DURATION})(?: from now| time|'s? time)?`, delay),
  clause(`(${DURATION}) (?:from now|later)`, delay),
  clause(raw`(\d{1,3}) times? (?:a|per|every) (day|week|month)`, (count, unit) => ({
    ...period('', unit),
    perPeriod: Number(count),
  })),
  clause(raw`((?!1 )\d{1,9} times)`, (words) =>
    refusePhrase(
      `${quote(words)} counts runs, which a phrase can do only for a day, a week or a month, as in "twice a day at 9 and 17:00".`,
    ),
  ),
  clause('bi-?weekly', () => ({ repeats: true, biweekly: true })),
  clause('bi-?monthly', () =>
    refusePhrase(
      '"bimonthly" could be every 2 months or twice a month. Write "every 2 months", or name the days, as in "on the 1st and 15th".',
    ),
  ),
  clause('every quarter', () => ({ ...period('3', 'month'), quarters: true })),
  clause('every day of the week', () => period('', 'day')),
  clause(`every (?:${COUNT} )?(day|week|month|year)s?(?! of (?:the|every) month)`, period),
  clause(`every (${DURATION})(?! of )`, cadence),
  clause(raw`every (?:${COUNT} )?(${UNIT})(?! of )`, (count, unit) => cadence(`${countOf(count)} ${unit}`)),
  clause(raw`every (other|\d{1,9}) (${DAY_LIST})`, (count, days) => ({
    ...period(count, 'week'),
    weekdays: weekdaysIn(days),
  })),
  clause(`every ${COUNT} ${PART}s?`, (count, part) => ({
    ...period(count, 'day'),
    dayParts: [part as DayPart],
  })),
  clause(raw`(every ([1-9]\d{0,5}(?:\.5)?))${NO_LENGTH}`, (words, amount) =>
    withoutUnit(words, amount, cadence),
  ),
  clause(raw`(in ([1-9]\d{0,2}(?:\.5)?))${NO_LENGTH}`, (words, amount) => withoutUnit(words, amount, delay)),
  clause(raw`every (?!0?0:00)((\d\d?):([0-5]\d))${NO_LENGTH}`, (time, hours, minutes) => ({
    doubt: `${quote(time)} could be a length of time or a time of day.`,
    options: [cadence(`${hours}h${minutes}`), { repeats: true, times: [time] }],
  })),
  clause(`(every )?(${NTH_LIST}) (${DAY}(?:${AND}${DAY})*)`, (every, nths, days) => ({
    nthWeekdays: nthsIn(nths).flatMap((nth) => weekdaysIn(days).map((weekday) => ({ nth, weekday }))),
    ...(every ? { repeats: true } : {}),
    ...(every && /^\d+[nrt]\w$/.test(nths) ? { everyNth: countOf(nths) } : {}),
  })),
  clause(`(${NTH_LIST})(?: days?)?(?= (?:of|in) ${MONTH}(?:${AND}|${TO})${MONTH})`, monthDays),
  clause(`(${DATE})`, (date) => ({ date: date.replace(/^the (?=next)/, '') })),
  clause(raw`(?<!at )(\d\d?(?:${AND}\d\d?){0,30})(?= of (?:the|every) month)`, monthDays),
  clause(`(${NTH_LIST})(?: days?)?(?! week)`, monthDays),
  clause(raw`day (\d\d?)`, (day) => ({ monthDays: [Number(day)] })),
  clause('(?:of|in) (?:the|a) month', () => ({ repeats: true, ofMonth: true })),
  clause(`(?:from )?(${MONTHS}(?:${AND}${MONTHS})*)`, (months) => ({
    months: namedValues(months, MONTH, 12, readMonth).map((month) => month || 12),
  })),
  clause(`(?:except|excluding|but not|not|apart from)(?: for| on)?(?: the)? (${DAY_LIST})`, (days) => ({
    exceptWeekdays: weekdaysIn(days),
  })),
  clause(`(?:from )?(${DAY_LIST})`, (days) => ({
    weekdays: weekdaysIn(days),
    ...(/days|week/.test(days) ? { repeats: true } : {}),
  })),
  clause('(?:during )?(?:business|working|work|office) hours', () => ({
    window: { from: '09:00', to: '17:00', nextDay: false },
    businessHours: true,
  })),
  clause(
    raw`:([0-5]\d)(?: past(?: the hour)?)?|([0-5]?\d)(?: min(?:ute)?s?)? past(?: the hour)?|minute ([0-5]?\d)`,
    (...minutes) => ({
      minutesPast: [Number(minutes.join(''))],
    }),
  ),
  clause(`between (${TIME}) and (${TIME})( the next day)?`, timeWindow),
  clause(`(?:from )?(${TIME})(?! (?:until|till?) ${DATE})${TO}(${TIME})( the next day)?`, timeWindow),
  clause(raw`(?<!\d )(\d\d?) ([0-5]\d)( ?[ap]m)?(?! \d| (?:of )?${MONTH}| ${UNIT})`, spacedTime),
  clause(`(${TIME})(?! ${UNIT})`, (time) => ({ times: [time] })),
  clause(`${PART}(s?)`, (part, plural) => ({
    dayParts: [part as DayPart],
    ...(plural ? { repeats: true } : {}),
  })),
  clause(raw`((?:utc|gmt) ?[+-] ?[\d:]+)`, offset),
  clause('every|repeat(?:s|ing|edly)?', () => ({ repeats: true })),
  clause('(?:just |only )?once|1 time', () => ({ once: true })),
];

/** Words that only join the others. */
export const JOINING = clause('at|on|in|of|the|and|during|only|run|please|sharp|local time', () => ({}));
