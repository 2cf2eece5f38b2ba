import { dateOf, endOfDate } from './calendar.ts';
import type { Model } from './model.ts';

/** A clock that is set back further than this finds no count for its day. */
const DAYS_REMEMBERED = 3;

interface Holder {
  id: string;
  fields: any;
  archived: unknown;
}

export interface Charge {
  giveBack(): void;
  addCost(cost: number): void;
}

/** The daily limits of a routine or a bot. */
export class Budget {
  #model: Model;
  #holder: Holder;
  #zone: () => string;
  #days = new Map<string, { runs: number; cost: number; told: boolean }>();

  constructor(model: Model, holder: Holder, zone: () => string) {
    this.#model = model;
    this.#holder = holder;
    this.#zone = zone;
  }

  get #today() {
    return dateOf(this.#zone(), this.#model.now);
  }

  #use() {
    const day = this.#today;
    const used = this.#days.get(day) ?? { runs: 0, cost: 0, told: false };
    this.#days.delete(day);
    this.#days = new Map([...this.#days, [day, used] as const].slice(-DAYS_REMEMBERED));
    return used;
  }

  #reached(countsRun: boolean) {
    const { maxRunsPerDay, maxCostPerDay } = this.#holder.fields;
    const { runs = 0, cost = 0 } = this.#days.get(this.#today) ?? {};
    if (cost >= (maxCostPerDay ?? Infinity)) return 'cost';
    return countsRun && runs >= (maxRunsPerDay ?? Infinity) ? 'runs' : undefined;
  }

  /** Tells the owner the first time that it does. */
  refuses({ countsRun = true } = {}) {
    const limit = this.#reached(countsRun);
    if (!limit || this.#days.get(this.#today)!.told) return Boolean(limit);
    const { id, fields } = this.#holder;
    this.#use().told = true;
    this.#model.count(`budget: ${limit} of a ${id.startsWith('bot') ? 'bot' : 'routine'}`);
    this.#model.telling.warn(fields.name, 'is over its budget', {
      until: endOfDate(this.#zone(), this.#today),
    });
    return true;
  }

  charge(runs: number): Charge {
    this.#use().runs += runs;
    return {
      addCost: (cost) => void (this.#use().cost += cost),
      giveBack: () => {
        const used = this.#use();
        used.runs = Math.max(0, used.runs - runs);
        this.endNoticeIfUnreached();
      },
    };
  }

  /** What is archived reaches no limit. */
  endNoticeIfUnreached() {
    if (!this.#days.get(this.#today)?.told || (!this.#holder.archived && this.#reached(true))) return;
    this.#use().told = false;
    this.#model.count('budget: no longer reached');
    this.#model.telling.endWarning(this.#holder.fields.name, 'is over its budget');
  }
}
