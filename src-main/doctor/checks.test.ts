import { expect, test } from 'vitest';
import { openZones } from '../schedule/zones.ts';
import { checkDataFolder } from './data-folder.ts';
import { checkZoneData } from './computer.ts';

test.each([
  ['2026f', '2027-06-30', 'ok'],
  ['2026f', '2027-07-01', 'warning'],
  ['2025c', '2026-12-25', 'warning'],
  ['', '2026-12-25', 'warning'],
])('zone data %j on %s is %s', (version, day, status) => {
  const zones = { ...openZones(), data: () => ({ source: 'system' as const, version }) };
  expect(checkZoneData(zones, Date.parse(day))).toMatchObject({
    status,
    detail: expect.not.stringContaining('NaN'),
  });
});

test('a data folder that is a file, lies under one, or cannot be saved to is a problem with a fix', async () => {
  const file = import.meta.filename;
  const checks = await Promise.all([
    checkDataFolder(file, null),
    checkDataFolder(`${file}/data`, null),
    checkDataFolder(import.meta.dirname, 'The disk is full.'),
  ]);
  expect(checks).toMatchObject(
    Array(3).fill({ status: 'problem', fix: expect.stringContaining('ROUTINES_HOME') }),
  );
});
