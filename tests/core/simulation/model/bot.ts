import { Budget, type Charge } from './budget.ts';
import { SECOND } from './calendar.ts';
import type { Model } from './model.ts';

const WAITS_BETWEEN_TRIES = [2 * SECOND, 6 * SECOND];

export interface Outcome {
  status: string;
  reason?: string;
  exitCode?: number;
  cost?: number;
  at: number;
}

/** What a message is sent for: a run, a deferred action, or the owner. */
export interface Sender {
  /** What the turn is charged to, or nothing if it is not to begin after all. */
  beginTurn(): Charge[] | undefined;
  turnDidNotStart(): void;
  turnEnded(outcome: Outcome): void;
}

/** A gate or a turn that a runtime must be given. */
export class Turn {
  what: string;
  stoppedFor: 'timeout' | 'cancelled' | 'app_stopped' | undefined;
  limitAt: number;
  endedAwake = 0;
  #model: Model;
  #onEnd: (outcome: Outcome) => void;

  constructor(model: Model, what: string, limitSeconds: number, onEnd: (outcome: Outcome) => void) {
    this.what = what;
    this.limitAt = model.awake + limitSeconds * SECOND;
    this.#model = model;
    this.#onEnd = onEnd;
    model.begun.push(this);
    model.turns.add(this);
  }

  stop(cause: Turn['stoppedFor']) {
    // A gate has no result to keep, so a quit is its cause even after its time limit.
    if (!this.stoppedFor || (cause === 'app_stopped' && this.what.startsWith('gate')))
      this.stoppedFor = cause;
  }

  /** The runtime has given it back. The next commit that holds records that. */
  end(result: Omit<Outcome, 'at'>) {
    const model = this.#model;
    const { stoppedFor } = this;
    const stopped =
      stoppedFor === 'cancelled' ? { status: stoppedFor } : { status: 'failed', reason: stoppedFor };
    const at = model.now;
    this.endedAwake = model.awake;
    model.turns.delete(this);
    model.happened.push(() =>
      this.#onEnd({ ...(stoppedFor ? stopped : result), at: Math.min(at, model.now) }),
    );
  }
}

export class Message {
  bot: Bot;
  sender: Sender;
  order: number;
  turn: Turn | undefined;
  /** In time awake. It keeps its place meanwhile. */
  nextTryAt = 0;
  #name: string;
  #limitSeconds: number;
  #tries = 0;
  #charges: Charge[] = [];

  constructor(bot: Bot, sender: Sender, name: string, limitSeconds = 3600) {
    this.bot = bot;
    this.sender = sender;
    this.order = bot.model.nextOrder++;
    this.#name = name;
    this.#limitSeconds = limitSeconds;
    bot.messages.push(this);
  }

  withdraw() {
    this.bot.messages = this.bot.messages.filter((message) => message !== this);
  }

  begin() {
    const charges = this.sender.beginTurn();
    if (!charges) return this.withdraw();
    this.#charges = charges;
    this.#tries++;
    const what = `turn of ${this.#name} on ${this.bot.fields.name}`;
    this.turn = new Turn(this.bot.model, what, this.#limitSeconds, (outcome) => this.end(outcome));
  }

  end(outcome: Outcome) {
    const { endedAwake } = this.turn!;
    this.turn = undefined;
    if (outcome.status !== 'not_started') {
      for (const charge of outcome.cost ? this.#charges : []) charge.addCost(outcome.cost!);
      this.withdraw();
      return this.sender.turnEnded(outcome);
    }
    for (const charge of this.#charges) charge.giveBack();
    const wait = WAITS_BETWEEN_TRIES[this.#tries - 1];
    if (wait === undefined) {
      this.withdraw();
      return this.sender.turnEnded({ status: 'failed', reason: 'dead_message', at: outcome.at });
    }
    this.nextTryAt = endedAwake + wait;
    this.sender.turnDidNotStart();
    if (this.bot.archived) this.withdraw();
  }
}

export class Bot {
  model: Model;
  id: string;
  fields: any;
  capacity: number;
  paused = false;
  archived = false;
  /** Those that have not ended, oldest first. */
  messages: Message[] = [];
  budget: Budget;

  constructor(model: Model, id: string, fields, capacity: number) {
    this.model = model;
    this.id = id;
    this.fields = fields;
    this.capacity = capacity;
    this.budget = new Budget(model, this, () => 'UTC');
  }

  get routines() {
    return this.model.routines.filter(({ bot }) => bot === this);
  }

  /** Says whether any message was offered its turn. */
  beginTurns() {
    const holdsPlace = ({ turn, nextTryAt }: Message) => turn || nextTryAt > this.model.awake;
    const waiting = this.paused ? [] : this.messages.filter((message) => !holdsPlace(message));
    let hasOffered = false;
    for (const message of waiting) {
      if (this.messages.filter(holdsPlace).length >= this.capacity) break;
      message.begin();
      hasOffered = true;
    }
    return hasOffered;
  }
}
