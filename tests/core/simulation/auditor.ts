import assert from 'node:assert/strict';
import type { World } from '../support/world.ts';
import type { ModelRoutine } from './model.ts';

/** Holds the real core to the promise. It sees only what a client, a runtime or the disk would see. */
export class Auditor {
  dueTimes = 0;
  /** Message id to how its turn ended, as the runtime knows it. */
  turns = new Map<string, string>();
  acknowledged = { runs: new Set<string>(), messages: new Set<string>(), actions: new Set<string>() };
  /** Found inside the core's own calls, where a throw would be swallowed. */
  breaches: string[] = [];
  #endings = new Map<string, string>();
  #onDisk = new Set<string>();
  #world: World;

  constructor(world: World) {
    this.#world = world;
  }

  onWritten(state) {
    const open = state.runs
      .filter((run) => !run.endedAt)
      .map((run) => `${run.routineId} ${run.status === 'queued'}`);
    if (new Set(open).size < open.length)
      this.breaches.push(`two open or two queued runs for one routine: ${open}`);
    this.#onDisk = new Set(state.messages.filter(({ status }) => status === 'running').map(({ id }) => id));
  }

  onTurn(id: string) {
    if (id.startsWith('msg_') && !this.#onDisk.has(id))
      this.breaches.push(`the turn of ${id} began before it was recorded`);
    if (this.turns.has(id)) this.breaches.push(`the turn of ${id} began twice`);
    this.turns.set(id, 'begun');
  }

  /** Matches the routine's new records against its due times. */
  async readRuns(model: ModelRoutine) {
    for (const { run } of this.#world.heard.splice(0)) if (run?.endedAt) this.#sameEnding(run);
    assert.deepEqual(this.breaches, []);
    for (const run of await this.#runsAfter(model, model.seen)) this.dueTimes += model.account(run);
  }

  /** For a core that has just caught up: nothing due is left over, and nothing acknowledged is lost. */
  async agree(model: ModelRoutine) {
    await this.readRuns(model);
    const routine = await this.#world.routine(model);
    assert.ok(
      model.next > this.#world.clock.wall,
      `${new Date(model.next).valueOf()} came due and has no record`,
    );
    assert.deepEqual(
      [routine.name, routine.archived, routine.nextRunAt ? Date.parse(routine.nextRunAt) : Infinity],
      [model.fields.name, model.archived, model.next],
    );
  }

  /** For a core at rest: every run has ended, truthfully and for good. */
  async atRest(model: ModelRoutine) {
    for (const run of await this.#runsAfter(model, '')) {
      assert.ok(run.endedAt, `a run stays open: ${JSON.stringify(run)}`);
      this.#sameEnding(run);
      if (run.status === 'done')
        assert.equal(this.turns.get(run.messageId), 'done', `done with no result: ${run.id}`);
      if (run.status === 'skipped')
        assert.ok(!this.turns.has(run.messageId), `skipped, yet its turn began: ${run.id}`);
      if (run.trigger !== 'manual' && run.reason !== 'missed') model.spent.add(Date.parse(run.scheduledFor));
      this.acknowledged.runs.delete(run.id);
    }
  }

  async nothingLost() {
    const world = this.#world;
    assert.deepEqual([...this.acknowledged.runs], []);
    for (const id of this.acknowledged.messages)
      assert.ok((await world.call('messages.get', { id })).message.endedAt);
    const pending = (await world.call('schedule.list')).events.map(({ id }) => id);
    for (const id of this.acknowledged.actions) {
      const { firings } = await world.call('schedule.history', { id });
      assert.equal(
        firings.filter(({ endedAt }) => endedAt).length + Number(pending.includes(id)),
        1,
        `action ${id}`,
      );
    }
  }

  #sameEnding({ id, status, reason }) {
    const ending = `${status} ${reason}`;
    assert.equal(this.#endings.get(id) ?? ending, ending, `${id} was announced as ended, and then changed`);
    this.#endings.set(id, ending);
  }

  async #runsAfter({ id }: ModelRoutine, seen: string) {
    const runs: any[] = [];
    for (let limit = 4; ; limit = 200) {
      const { runs: page } = (await this.#world.core.api.call(
        'routines.runs',
        { id, limit, before: runs.at(-1)?.id },
        { door: 'window' },
      )) as any;
      const fresh = page.filter((run) => run.id > seen);
      runs.push(...fresh);
      if (fresh.length < limit) return runs.reverse();
    }
  }
}
