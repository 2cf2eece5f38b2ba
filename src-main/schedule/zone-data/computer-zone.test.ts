import { mkdirSync, mkdtempSync, rmSync, symlinkSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { afterEach, expect, onTestFinished, test, vi } from 'vitest';
import { checkZoneData } from '../../doctor/computer.ts';
import { openZones } from '../zones.ts';

const zones = openZones({ systemFolder: null });

afterEach(() => vi.unstubAllEnvs());

test.each([
  ['CST-8', 'Etc/GMT-8'],
  ['<+08>-8', 'Etc/GMT-8'],
  ['EST5', 'Etc/GMT+5'],
  ['GMT+8', 'Etc/GMT+8'],
  ['UTC0', 'UTC'],
  ['', 'UTC'],
  ['IST-5:30', 'Asia/Kolkata'],
  ['<+0545>-5:45', 'Asia/Kathmandu'],
  ['CET-1CEST,M3.5.0,M10.5.0/3', 'Europe/Berlin'],
  ['EST5EDT,M3.2.0,M11.1.0', 'America/New_York'],
  ['AEST-10AEDT,M10.1.0,M4.1.0/3', 'Australia/Sydney'],
  [':Asia/Tokyo', 'Asia/Tokyo'],
  ['posix/Asia/Tokyo', 'Asia/Tokyo'],
])('TZ=%s is %s', (tz, name) => {
  vi.stubEnv('TZ', tz);
  expect(zones.get(undefined).name).toBe(name);
});

test.skipIf(process.platform === 'win32')('a TZ that names a link is the zone that it leads to', () => {
  const folder = mkdtempSync(join(tmpdir(), 'zones-'));
  onTestFinished(() => rmSync(folder, { recursive: true }));
  mkdirSync(join(folder, 'zoneinfo/Asia'), { recursive: true });
  writeFileSync(join(folder, 'zoneinfo/Asia/Tokyo'), '');
  symlinkSync(join(folder, 'zoneinfo/Asia/Tokyo'), join(folder, 'localtime'));
  vi.stubEnv('TZ', `:${join(folder, 'localtime')}`);
  expect(zones.get(undefined).name).toBe('Asia/Tokyo');
});

test.each(['Europe/Berln', 'BST', 'ABC-5:17', 'CET-1CEST', '/no/such/file'])(
  'TZ=%s is refused for a schedule, and the doctor says why times show in UTC',
  (tz) => {
    vi.stubEnv('TZ', tz);
    expect(() => zones.get(undefined)).toThrow(`time zone is not known: "${tz}"`);
    expect(zones.computer().name).toBe('UTC');
    expect(checkZoneData(zones, 0)).toMatchObject({ status: 'warning', detail: expect.stringContaining(tz) });
  },
);
