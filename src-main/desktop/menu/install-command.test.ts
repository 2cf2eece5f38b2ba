import { mkdtempSync, readFileSync, readlinkSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { afterAll, expect, test, vi } from 'vitest';
import { linkCommand } from './install-command.ts';

vi.mock('electron', () => ({}));

const folder = mkdtempSync(join(tmpdir(), 'routines-link-'));
afterAll(() => rmSync(folder, { recursive: true }));

test.skipIf(process.platform === 'win32')('the command follows the app to its next version', async () => {
  const link = join(folder, 'bin', 'routines');
  await linkCommand('/apps/Routines-1.AppImage', link);
  await linkCommand('/apps/Routines-2.AppImage', link);
  expect(readlinkSync(link)).toBe('/apps/Routines-2.AppImage');
});

test('another program of the same name is left alone', async () => {
  const link = join(folder, 'routines');
  writeFileSync(link, 'mine');
  await expect(linkCommand('/apps/Routines.AppImage', link)).rejects.toThrow('is another program');
  expect(readFileSync(link, 'utf8')).toBe('mine');
});
