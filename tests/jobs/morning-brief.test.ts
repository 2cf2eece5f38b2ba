import { readFileSync } from 'node:fs';
import { expect, vi } from 'vitest';
import { eventually } from '../daemon/harness.ts';
import { test } from './owner.ts';

/** On a machine with no network, a catch-up for an agent waits two minutes for one. */
const PATIENCE_MS = 240_000;

test(
  'a morning brief arrives once when the lid opens and says that it is late, unless it is too late',
  { timeout: PATIENCE_MS },
  async ({ owner }) => {
    await owner.addsPhone();
    await owner.follows('A morning brief');
    await owner.wakeAt('2027-03-03T09:40');
    expect(await owner.runs('Brief')).toMatchObject([
      { status: 'skipped', reason: 'missed', missedCount: 2 },
      { scheduledFor: '2027-03-03T07:30:00Z', trigger: 'catch_up' },
    ]);
    await vi.waitFor(() => expect(owner.hook.received).not.toEqual([]), { timeout: PATIENCE_MS });
    const run = await owner.lastEnded('Brief');
    expect(Date.parse(run.startedAt)).toBeGreaterThanOrEqual(Date.parse('2027-03-03T09:40:10Z'));
    await eventually(() => expect(readFileSync(owner.path('awake'), 'utf8')).toBe('held\nlet go\n'));

    await owner.wakeAt('2027-03-03T10:30');
    await owner.wakeAt('2027-03-04T11:45');
    await owner.liveThrough('2027-03-05T07:30', 'Brief');
    expect((await owner.story('Brief')).slice(1)).toEqual([
      '03-03 done',
      '03-04 skipped too_late',
      '03-05 done',
    ]);
    expect(owner.requestsToAda()).toEqual([
      expect.stringMatching(/running 2 hours 1\d minutes late/),
      expect.not.stringContaining('minutes late'),
    ]);
    expect(await owner.told(2)).toMatchObject([
      {
        title: 'Brief',
        runId: run.id,
        message: expect.stringMatching(/^2 hours 1\d minutes late\. You said/),
      },
      { title: 'Brief', message: expect.stringMatching(/^You said/) },
    ]);
    await eventually(() =>
      expect(owner.ntfy.received.slice(1).map(({ body }) => body)).toEqual([
        expect.stringMatching(/minutes late.*Sum up my calendar and my unread mail/s),
        expect.stringContaining('Sum up my calendar and my unread mail'),
      ]),
    );
  },
);
