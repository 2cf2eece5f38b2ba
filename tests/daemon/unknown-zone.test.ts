import { expect } from 'vitest';
import { test } from './harness.ts';

test("while the computer's zone is not known, a notice says so and no time is taken for UTC", async ({
  sandbox,
}) => {
  const daemon = await sandbox.startDaemon({ TZ: 'Europe/Berln' });
  const client = await sandbox.connect();
  const later = { action: 'app.resume', at: '2099-01-01T09:00' };
  const daily = {
    at: '2099-01-01T09:00Z',
    one_shot: false,
    schedule: { kind: 'cron', expression: '0 9 * * *' },
  } as const;
  for (const call of [
    () => client.call('app.pause', { until: '2099-01-01T09:00' }),
    () => client.call('schedule.create', later),
    () => client.call('schedule.create', { ...later, ...daily }),
  ])
    await expect(call()).rejects.toThrow('Europe/Berln');
  const { settings } = await client.call('app.pause', { until: '2099-01-01T09:00+01:00' });
  expect(settings.pausedUntil).toBe('2099-01-01T08:00:00Z');
  expect((await sandbox.routines('status')).stdout).toContain('time zone is not known');

  await daemon.stop();
  await sandbox.startDaemon({ TZ: 'Europe/Berlin' });
  expect((await (await sandbox.connect()).call('notices.list', {})).notices).toEqual([]);
});
