import { DAY, HOUR, MINUTE, SECOND, type World } from '../support/world.ts';
import { Auditor } from './auditor.ts';
import { Dice } from './dice.ts';
import { ModelRoutine } from './model.ts';

const ROUTINES = 4;

/** A careless owner on an unreliable computer. */
export class Simulation {
  counts = { steps: 0, crashes: 0, failedWrites: 0, setBacks: 0 };
  auditor: Auditor;
  #world: World;
  #dice: Dice;
  #models: ModelRoutine[] = [];
  #latestClock = 0;
  #crashAt: { write: number; moment: string } | undefined;

  constructor(world: World, seed: number) {
    this.#world = world;
    this.#dice = new Dice(seed);
    this.auditor = new Auditor(world);
    world.runtime.capacity = 1 + this.#dice.below(3);
    world.runtime.answer = (turn) => this.#answer(turn);
    world.onWrite = (write, moment, state) => {
      if (moment === 'after') this.auditor.onWritten(state);
      else if (world.diskFull) this.counts.failedWrites++;
      if (this.#crashAt?.write === write && this.#crashAt.moment === moment) this.#crash();
    };
  }

  async runUntil(end: number) {
    const world = this.#world;
    const dice = this.#dice;
    await world.call('settings.update', { historyDays: null });
    for (let i = 0; i < ROUTINES; i++) {
      const fields = { name: 'v0', ...dice.timing(), ...dice.policies() };
      this.#models.push(
        new ModelRoutine((await world.add(fields.schedule, fields)).id, fields, world.clock.wall),
      );
    }
    const steps: [number, () => Promise<unknown>][] = [
      [22, () => world.pass(dice.below(4 * MINUTE))],
      [20, () => this.#sleepUntilDue()],
      [10, () => this.#sleep(dice.below(dice.pick([10 * MINUTE, DAY, 60 * DAY])))],
      [14, () => this.#edit(dice.pick(this.#models))],
      [8, () => this.#remember('runs', 'routines.runNow', { id: dice.pick(this.#models).id })],
      [3, () => this.#remember('messages', 'messages.send', { botId: world.shell, text: 'hello' })],
      [3, () => this.#defer()],
      [3, () => this.#cancel()],
      [4, () => world.ask('bots.setPaused', { id: world.shell, paused: dice.chance(25) })],
      [2, () => world.ask(dice.chance(40) ? 'app.pause' : 'app.resume')],
      [4, () => world.quit()],
      [3, async () => this.#crash()],
      [2, () => this.#setClockBack()],
    ];
    const weighted = steps.flatMap(([weight, step]) => Array(weight).fill(step));
    for (; world.clock.wall < end; this.counts.steps++) {
      world.diskFull = dice.chance(world.diskFull ? 50 : 5);
      if (dice.chance(12))
        this.#crashAt = { write: world.writes + 1 + dice.below(3), moment: dice.pick(['before', 'after']) };
      await dice.pick(weighted)();
      if (!world.alive) world.clock.wall += dice.below(dice.pick([SECOND, 5 * MINUTE, 20 * DAY]));
      await this.#revive();
      if (dice.chance(30)) await this.#catchUp();
    }
    await this.#comeToRest();
    await this.auditor.nothingLost();
  }

  #answer(turn) {
    const dice = this.#dice;
    const { id } = turn.message;
    if (dice.chance(8)) return { status: 'not_started', detail: 'Not now.' };
    this.auditor.onTurn(id);
    const result = dice.chance(70)
      ? { status: 'done' }
      : { status: 'failed', reason: 'error', detail: 'No.', exitCode: dice.pick([1, 2]) };
    const finish = () => {
      this.auditor.turns.set(id, result.status);
      return result;
    };
    if (dice.chance(50)) return finish();
    const open = this.#world.runtime.turns.splice(0).filter(({ ended }) => !ended);
    this.#world.runtime.turns.push(...open);
    // Some never end by themselves. The owner's own messages always do, as their time limit is an hour.
    if (dice.chance(85) || !turn.message.envelope || turn.message.kind === 'deferred') {
      this.#world.clock.setTimer(
        dice.below(150 * SECOND),
        () => open.at(-1).ended || open.at(-1).end(finish()),
      );
    }
    return undefined;
  }

  #crash() {
    this.#crashAt = undefined;
    this.counts.crashes++;
    this.#world.crash();
  }

  async #revive() {
    while (!this.#world.alive) await this.#world.start();
  }

  /** With the faults lifted, the core must agree with the model. */
  async #catchUp() {
    this.#crashAt = undefined;
    this.#world.diskFull = false;
    await this.#world.jump(0);
    for (const model of this.#models) await this.auditor.agree(model);
  }

  /** Sometimes there is no wake event, and sometimes the monotonic clock counts the sleep. */
  async #sleep(ms: number) {
    const world = this.#world;
    if (this.#dice.chance(30)) world.clock.elapsed += ms;
    if (this.#dice.chance(70)) return world.jump(ms);
    world.clock.wall += ms;
    return world.pass(30 * SECOND);
  }

  async #sleepUntilDue() {
    const { next } = this.#dice.pick(this.#models);
    const late = this.#dice.pick([-1, 0, 0, 2 * MINUTE, 2 * MINUTE + 1]);
    if (next < Infinity) await this.#sleep(Math.max(0, next + late - this.#world.clock.wall));
  }

  async #remember(kind: string, method: string, params: object) {
    const reply = await this.#world.ask(method, params);
    if (!reply.error) this.auditor.acknowledged[kind].add((reply.run ?? reply.message ?? reply).id);
  }

  #defer() {
    const at = new Date(
      this.#world.clock.wall + this.#dice.below(this.#dice.pick([MINUTE, DAY])),
    ).toISOString();
    return this.#remember('actions', 'schedule.create', {
      at,
      action: 'messages.send',
      params: { botId: this.#world.shell, text: 'later' },
    });
  }

  async #cancel() {
    const { openRun } = await this.#world.routine(this.#dice.pick(this.#models));
    if (openRun) await this.#world.ask('routines.cancelRun', { runId: openRun.id });
  }

  async #edit(model: ModelRoutine) {
    const world = this.#world;
    const dice = this.#dice;
    const shelving = model.archived || dice.chance(8);
    const changes = shelving
      ? {}
      : { name: `v${this.counts.steps + 1}`, ...(dice.chance(50) ? dice.timing() : dice.policies()) };
    const method = shelving ? `routines.${model.archived ? 'restore' : 'archive'}` : 'routines.update';
    const { error } = await world.ask(method, { id: model.id, ...changes });
    const crashed = !world.alive;
    await this.#revive();
    // A request cut off by a crash may have held or not. Any other reply must be the truth.
    const stored = await world.routine(model);
    const held =
      error && crashed ? stored.archived !== model.archived || stored.name !== model.fields.name : !error;
    if (!held) return;

    await this.auditor.readRuns(model);
    const timing = () =>
      JSON.stringify([model.fields.schedule, model.fields.timeZone, model.fields.enabled, model.archived]);
    const before = timing();
    if (model.next <= world.clock.wall) throw new Error(`An edit swallowed the time ${model.next}`);
    model.fields = { ...model.fields, ...changes };
    model.archived = shelving !== model.archived;
    if (timing() !== before) model.countFrom(world.clock.wall);
  }

  /** With everything paused nothing new begins, so all that is open must end within its limits. */
  async #comeToRest() {
    const world = this.#world;
    await this.#catchUp();
    await world.call('bots.setPaused', { id: world.shell, paused: false });
    await world.call('app.pause');
    // A message between two tries has neither a turn nor, unless a routine sent it, a run.
    const waiting = async () =>
      (await world.call('messages.list', { botId: world.shell })).messages.some(({ endedAt }) => !endedAt);
    const busy = async () =>
      world.runtime.open.length > 0 || (await world.call('app.status')).openRuns > 0 || (await waiting());
    for (let waited = 0; waited < 3 * HOUR && (await busy()); waited += MINUTE) await world.pass(MINUTE);
    await world.pass(10 * SECOND);
    await this.#catchUp();
    for (const model of this.#models) await this.auditor.atRest(model);
    await world.call('app.resume');
  }

  async #setClockBack() {
    const world = this.#world;
    await this.#comeToRest();
    this.counts.setBacks++;
    this.#latestClock = Math.max(this.#latestClock, world.clock.wall);
    const back = 1 + this.#dice.below(this.#dice.pick([10 * MINUTE, DAY, 10 * DAY]));
    const now = world.clock.wall - back;
    await (this.#dice.chance(50) ? world.jump(-back) : world.restart({ how: 'crash', away: -back }));
    if (this.#latestClock - now <= DAY) return;
    this.#latestClock = now;
    for (const model of this.#models) model.countFrom(now);
  }
}
