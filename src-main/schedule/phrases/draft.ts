import { quote } from '../../../src-shared/calendar-text.ts';
import { Refusal } from '../../../src-shared/errors.ts';
import type { NthWeekday } from '../days.ts';
import type { Zone } from '../zone.ts';
import type { Choose } from './readings.ts';

export type DayPart = 'morning' | 'afternoon' | 'evening' | 'night';

export interface Period {
  unit: 'day' | 'week' | 'month' | 'year';
  count: number;
}

/** Everything that a phrase can say. */
export interface Facts {
  repeats: true;
  once: true;
  /** Minutes between runs. */
  cadence: number;
  period: Period;
  /** A period of three months that follows the calendar's quarters. */
  quarters: true;
  /** Either every two weeks or twice a week. */
  biweekly: true;
  /** Gives the days, unless the phrase names its own. */
  businessHours: true;
  /** The 2 of "twice a day". */
  perPeriod: number;
  weekdays: number[];
  exceptWeekdays: number[];
  monthDays: (number | 'last')[];
  nthWeekdays: NthWeekday[];
  /** "Every second Tuesday" is unclear unless a month is mentioned. */
  everyNth: number;
  ofMonth: true;
  /** The words that say what a short month does. */
  shortMonths: 'last day' | 'passed over';
  months: number[];
  date: string;
  startsOn: string;
  /** The Monday of "starting Monday 4 January". */
  startsOnWeekday: number;
  delay: { days: number; ms: number; working?: true };
  /** As written, since the hours of one can settle the next: "9 and 5". */
  times: string[];
  dayParts: DayPart[];
  minutesPast: number[];
  window: { from: string; to: string; nextDay: boolean };
  zone: Zone;
  offset: number;
}

/** Some words of a phrase, and what they say. */
export interface Piece {
  facts: Partial<Facts>;
  words: string;
}

export function refusePhrase(message: string): never {
  throw new Refusal('invalid_params', message, 'text');
}

/** For words that are understood, where no kind of schedule can hold what they mean. */
export function refuseUnstorable(said: string, meaning: string, fix: string): never {
  refusePhrase(`${said} means ${meaning}, which a schedule cannot hold yet. ${fix}`);
}

/** The facts of a phrase. Each must be taken by the schedule that is built, so that no word is ever dropped. */
export class Draft {
  readonly #facts: Partial<Facts> = {};
  readonly #words = new Map<keyof Facts, string>();
  readonly #taken = new Set<keyof Facts>();
  readonly choose: Choose;

  constructor(choose: Choose) {
    this.choose = choose;
  }

  /** Lists grow; anything else can be said only one way. */
  add(facts: Partial<Facts>, words: string): void {
    for (const name of Object.keys(facts) as (keyof Facts)[]) {
      const [earlier, value] = [this.#facts[name], facts[name]];
      if (Array.isArray(earlier) && Array.isArray(value)) {
        Object.assign(this.#facts, { [name]: [...earlier, ...value] });
      } else if (earlier === undefined) {
        Object.assign(this.#facts, { [name]: value });
        this.#words.set(name, words);
      } else if (JSON.stringify(earlier) !== JSON.stringify(value)) {
        refusePhrase(`${this.said(name)} and ${quote(words)} do not go together. Keep one of them.`);
      }
    }
  }

  /** For words whose meaning the rest of the phrase has settled. */
  replace(names: [keyof Facts, ...(keyof Facts)[]], facts: Partial<Facts>): void {
    const words = this.#words.get(names[0]) ?? '';
    for (const name of names) {
      delete this.#facts[name];
      this.#words.delete(name);
    }
    this.add(facts, words);
  }

  has(...names: (keyof Facts)[]): boolean {
    return names.some((name) => this.#words.has(name));
  }

  peek<Name extends keyof Facts>(name: Name): Facts[Name] | undefined {
    return this.#facts[name] as Facts[Name] | undefined;
  }

  take<Name extends keyof Facts>(name: Name): Facts[Name] | undefined {
    this.#taken.add(name);
    return this.peek(name);
  }

  /** The words behind a fact, quoted for a message. */
  said(name: keyof Facts): string {
    return quote(this.#words.get(name) ?? '');
  }

  refuseUnused(example: string): void {
    const unused = [...this.#words.keys()].find((name) => !this.#taken.has(name));
    if (unused === undefined) return;
    if (unused === 'startsOn') {
      refusePhrase(
        `${this.said(unused)} is a start date, which a phrase can give only to a daily or weekly schedule. Leave it out, and set the routine's start date.`,
      );
    }
    refusePhrase(
      `${this.said(unused)} does not fit with the rest. Leave it out, or write something like "${example}".`,
    );
  }
}
