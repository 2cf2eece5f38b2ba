import assert from 'node:assert/strict';

const MINUTE = 60_000;
const DAY = 24 * 60 * MINUTE;
const DAY_NAMES = ['sun', 'mon', 'tue', 'wed', 'thu', 'fri', 'sat'];

/** Zones with one offset, so that the model needs no zone data. Clock changes have their own 600 cases. */
export const OFFSETS = { UTC: 0, 'Asia/Tokyo': 540 * MINUTE, 'Asia/Kathmandu': 345 * MINUTE };

/** What one routine owes: a queue of due times, worked out with none of the product's code. */
export class ModelRoutine {
  id: string;
  fields: any;
  archived = false;
  anchor = 0;
  next = Infinity;
  /** The id of the newest run that has been matched against the queue. */
  seen = '';
  /** Times that a clock set back must not bring round again. */
  spent = new Set<number>();

  constructor(id: string, fields: any, now: number) {
    this.id = id;
    this.fields = fields;
    this.countFrom(now);
  }

  countFrom(now: number) {
    this.anchor = now;
    this.next = this.fields.enabled && !this.archived ? this.#after(now) : Infinity;
  }

  /** Takes from the head of the queue exactly the times that this record stands for. */
  account(run): number {
    this.seen = run.id;
    if (run.trigger === 'manual') return 0;
    const at = Date.parse(run.scheduledFor);
    let covered = 0;
    let last;
    for (; this.next <= at; covered++) [last, this.next] = [this.next, this.#after(this.next)];
    assert.equal(
      last,
      at,
      `a record for a time that was not due, or was already accounted for: ${JSON.stringify(run)}`,
    );
    const claimed = run.missedCount ?? 1;
    assert.ok(
      run.missedMore ? covered > claimed : covered === claimed,
      `${covered} due times, but the record is ${JSON.stringify(run)}`,
    );
    return covered;
  }

  #after(instant: number): number {
    let time = this.#following(instant);
    while (this.spent.has(time)) time = this.#following(time);
    return time;
  }

  #following(instant: number): number {
    const { schedule, timeZone } = this.fields;
    if (schedule.kind === 'interval') {
      const step = schedule.minutes * MINUTE;
      return instant + step - ((instant - this.anchor) % step);
    }
    const offset = OFFSETS[timeZone];
    for (let day = Math.floor((instant + offset) / DAY); ; day++) {
      if (!schedule.days.includes(DAY_NAMES[new Date(day * DAY).getUTCDay()])) continue;
      for (const time of schedule.times) {
        const candidate =
          day * DAY + (Number(time.slice(0, 2)) * 60 + Number(time.slice(3))) * MINUTE - offset;
        if (candidate > instant) return candidate;
      }
    }
  }
}
