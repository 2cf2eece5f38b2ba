import { readFileSync } from 'node:fs';
import { afterEach, expect, test, vi } from 'vitest';
import { scheduleSchema } from '../../src-shared/schedule.ts';
import { previewSchedule } from './preview.ts';
import { openZones } from './zones.ts';

const cases = readFileSync(new URL('fixtures/schedule-cases.jsonl', import.meta.url), 'utf8')
  .trim()
  .split('\n')
  .map((line) => JSON.parse(line));

afterEach(() => vi.unstubAllEnvs());

test.each(['UTC', 'America/Los_Angeles', 'Australia/Lord_Howe'])(
  'the 600 cases hold on a computer in %s',
  (tz) => {
    vi.stubEnv('TZ', tz);
    const zones = openZones({ systemFolder: null });
    expect(zones.computer().name).toBe(tz);
    expect(cases).toHaveLength(600);
    for (const { schedule, timeZone, after, times } of cases) {
      const preview = previewSchedule(
        scheduleSchema.parse(schedule),
        zones.get(timeZone),
        Date.parse(after),
        times.length,
      );
      expect(preview.times, JSON.stringify({ schedule, timeZone, after })).toEqual(times);
    }
  },
);
