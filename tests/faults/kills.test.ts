import { setTimeout as sleep } from 'node:timers/promises';
import { expect } from 'vitest';
import { Dice } from '../core/simulation/dice.ts';
import { eventually, inSeconds, test } from '../daemon/harness.ts';
import { shellRoutine } from '../daemon/shell-routine.ts';
import { processesOf, SIGN, SIGN_AND_LINGER, signatures } from './witness.ts';

/** `KILLS=500` is the long run. */
const KILLS = Number(process.env.KILLS ?? 6);

test.skipIf(process.platform !== 'linux')(
  `${KILLS} kills under load lose nothing acknowledged, run nothing twice and leave no process`,
  { timeout: 60_000 + KILLS * 10_000 },
  async ({ sandbox }) => {
    const dice = new Dice(1);
    const acknowledged: string[] = [];
    let made = 0;

    // Each routine has one time, so each must end with exactly one record.
    async function load(client) {
      for (;;) {
        const name = `job-${made++}`;
        const draft = await shellRoutine(client, name, dice.pick([SIGN, SIGN_AND_LINGER]));
        const way = dice.below(3);
        if (way === 0) {
          const schedule = { kind: 'once', at: inSeconds(0.05 + dice.below(400) / 1000) };
          // Refused when the machine is so busy that the time has passed already.
          const reply = await client
            .call('routines.create', { ...draft, schedule, timeZone: 'UTC' })
            .catch((error) => {
              if (error.field !== 'schedule.at') throw error;
            });
          if (!reply) continue;
        } else {
          const { id } = (await client.call('routines.create', { ...draft, enabled: false })).routine;
          if (way === 1) await client.call('routines.runNow', { id });
          else
            await client.call('schedule.create', {
              at: inSeconds(dice.below(400) / 1000),
              action: 'routines.runNow',
              params: { id },
            });
        }
        acknowledged.push(name);
        await sleep(dice.below(80));
      }
    }

    for (let kill = 0; kill < KILLS; kill++) {
      // Some die while they start, in the middle of recovering from the last death.
      if (kill % 5 === 4) {
        const starting = sandbox.launch(['daemon']);
        await sleep(150 + dice.below(400));
        await starting.stop('SIGKILL');
        continue;
      }
      const daemon = await sandbox.startDaemon();
      const loading = load(await sandbox.connect()).catch(() => {});
      const before = acknowledged.length;
      await eventually(() => expect(acknowledged.length).toBeGreaterThan(before));
      await sleep(dice.below(600));
      await Promise.all([daemon.stop('SIGKILL'), loading]);
    }

    const daemon = await sandbox.startDaemon();
    const client = await sandbox.connect();
    await eventually(async () =>
      expect(await client.call('app.status', {})).toMatchObject({
        routines: 0,
        openRuns: 0,
        deferredActions: 0,
      }),
    );
    const runs: any[] = [];
    for (let page; page?.length !== 0; runs.push(...page)) {
      page = (await client.call('routines.runs', { limit: 1000, before: runs.at(-1)?.id })).runs;
    }
    const names = new Map(
      (await client.call('routines.list', {})).routines.map(({ id, name }) => [id, name]),
    );
    const runsByName = Map.groupBy(runs, ({ routineId }) => names.get(routineId));
    const signed = signatures(sandbox);

    expect(acknowledged.filter((name) => runsByName.get(name)?.length !== 1)).toEqual([]);
    expect(signed.length).toBe(new Set(signed).size);
    expect(signed.filter((name) => runsByName.get(name)?.length !== 1)).toEqual([]);
    const explained = (run) =>
      run.status === 'done' ? signed.includes(names.get(run.routineId)) : run.reason === 'app_stopped';
    expect(runs.filter((run) => !explained(run))).toEqual([]);
    expect((await client.call('notices.list', {})).notices).toEqual([]);
    await daemon.stop();
    await eventually(() => expect(processesOf(sandbox)).toEqual([]));
    if (process.env.KILLS)
      console.info({
        acknowledged: acknowledged.length,
        runs: runs.length,
        interrupted: runs.filter(({ reason }) => reason).length,
      });
  },
);
