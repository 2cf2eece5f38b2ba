import { mkdirSync, mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { expect, onTestFinished, test } from 'vitest';
import { HOUR_MS } from './calendar.ts';
import { parseTzif } from './zone-data/tzif.ts';
import { createZone } from './zone.ts';
import { openZones } from './zones.ts';

/** A zone file that starts at `hours` and then has one listed change. */
function tzif(hours: number, at: string, laterHours: number, footer: string) {
  const header = (transitions: number, types: number) => {
    const bytes = Buffer.alloc(44);
    bytes.write('TZif2');
    bytes.writeUInt32BE(transitions, 32);
    bytes.writeUInt32BE(types, 36);
    return bytes;
  };
  const body = Buffer.alloc(21);
  body.writeBigInt64BE(BigInt(Date.parse(at) / 1000));
  body.writeUInt8(1, 8);
  body.writeInt32BE(hours * 3600, 9);
  body.writeInt32BE(laterHours * 3600, 15);
  return Buffer.concat([header(0, 0), header(1, 2), body, Buffer.from(`\n${footer}\n`)]);
}

const VANCOUVER = tzif(-8, '2026-03-08T10:00Z', -7, 'MST7');
const bundled = openZones({ systemFolder: null });

function database(version: string, vancouver = VANCOUVER) {
  const folder = mkdtempSync(join(tmpdir(), 'zones-'));
  onTestFinished(() => rmSync(folder, { recursive: true }));
  mkdirSync(join(folder, 'America'));
  writeFileSync(join(folder, 'tzdata.zi'), `# version ${version}\n`);
  writeFileSync(join(folder, 'America/Vancouver'), vancouver);
  return folder;
}

test('newer system data wins: 9:00 in Vancouver at Christmas 2026 is 16:00Z', () => {
  const zones = openZones({ systemFolder: database('2999a') });
  expect(zones.data()).toEqual({ source: 'system', version: '2999a' });
  expect(zones.get('america/vancouver').instantOf(Date.parse('2026-12-25T09:00Z'))).toBe(
    Date.parse('2026-12-25T16:00Z'),
  );
});

test('older system data is passed over until it is upgraded', () => {
  const folder = database('2001a', tzif(5, '2000-01-01T00:00Z', 6, '<+06>-6'));
  const zones = openZones({ systemFolder: folder });
  const summer = Date.parse('2020-07-01');
  expect([zones.refresh(), zones.get('America/Vancouver').offsetAt(summer)]).toEqual([false, -7 * HOUR_MS]);
  writeFileSync(join(folder, 'tzdata.zi'), '# version 2999a\n');
  expect([zones.refresh(), zones.get('America/Vancouver').offsetAt(summer)]).toEqual([true, 6 * HOUR_MS]);
  expect(zones.refresh()).toBe(false);
});

test('a file cut short anywhere is not used, and the runtime stands in', () => {
  for (let length = 0; length < VANCOUVER.length; length++)
    expect(parseTzif(VANCOUVER.subarray(0, length))).toBeUndefined();
  const zones = openZones({ systemFolder: database('2999a', VANCOUVER.subarray(0, 100)) });
  expect(zones.get('America/Vancouver').offsetAt(Date.parse('2020-07-01'))).toBe(-7 * HOUR_MS);
});

test.each([
  ['America/New_York', -5, 'EST5EDT,M3.2.0,M11.1.0'],
  ['Europe/Dublin', 0, 'IST-1GMT0,M10.5.0,M3.5.0/1'],
  ['Australia/Lord_Howe', 11, '<+1030>-10:30<+11>-11,M10.1.0,M4.1.0'],
  ['America/Nuuk', -2, '<-02>2<-01>,M3.5.0/-1,M10.5.0/0'],
])("the footer rule of %s gives the runtime's changes", (name, hours, footer) => {
  const zone = createZone(name, parseTzif(tzif(0, '2020-01-01T00:00Z', hours, footer))!);
  const years = [Date.UTC(2024, 0), Date.UTC(2026, 0)] as const;
  expect(zone.changesBetween(...years)).toHaveLength(4);
  expect(zone.changesBetween(...years)).toEqual(bundled.get(name).changesBetween(...years));
});

test('summer time all year has no changes', () => {
  const zone = createZone('', parseTzif(tzif(0, '2020-01-01T00:00Z', -4, 'EST5EDT,0/0,J365/25'))!);
  expect(zone.changesBetween(Date.UTC(2023, 0), Date.UTC(2030, 0))).toEqual([]);
  expect(zone.offsetAt(Date.UTC(2025, 0, 1, 5))).toBe(-4 * HOUR_MS);
});

test('names are taken as typed and given back modern', () => {
  const typed = [' america/new york', 'ASIA/KOLKATA', 'Asia/Calcutta', 'America/São Paulo', 'utc'];
  expect(typed.map((name) => bundled.get(name).name)).toEqual([
    'America/New_York',
    'Asia/Kolkata',
    'Asia/Kolkata',
    'America/Sao_Paulo',
    'UTC',
  ]);
  expect(bundled.names()).toEqual(expect.arrayContaining(['UTC', 'Asia/Kolkata', 'Europe/Kyiv']));
});

test.each([
  ['Europe/Berln', /Europe\/Berlin\?/],
  ['Tokyo', /Asia\/Tokyo\?/],
  ['BST', /Europe\/London\?/],
  ['America/../America/Vancouver', /not the name/],
  ['America', /not the name/],
  ['+05:30', /region and city/],
])('%s is refused', (name, message) => {
  expect(() => openZones({ systemFolder: database('2999a') }).get(name)).toThrow(message);
});
