import { mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { expect, onTestFinished, test } from 'vitest';
import { fitOnto, readPlacement } from './placement.ts';

const area = { x: 0, y: 30, width: 1440, height: 870 };

test.each([
  ['opens in the middle at first', undefined, { x: 180, y: 105, width: 1080, height: 720 }],
  [
    'returns where it was',
    { x: 5, y: 40, width: 900, height: 600 },
    { x: 5, y: 40, width: 900, height: 600 },
  ],
  [
    'comes back from a screen that is gone',
    { x: 3000, y: -900, width: 900, height: 600 },
    { x: 540, y: 30, width: 900, height: 600 },
  ],
  ['shrinks to fit a smaller screen', { x: 0, y: 0, width: 3000, height: 2000 }, area],
])('the window %s', (_title, saved, expected) => {
  expect(fitOnto(area, saved)).toEqual(expected);
});

test.each([
  [JSON.stringify({ bounds: area, maximized: true }), { bounds: area, maximized: true }],
  [JSON.stringify({ bounds: { ...area, width: 0 }, maximized: false }), undefined],
  [JSON.stringify({ bounds: { ...area, x: '5' }, maximized: false }), undefined],
  ['{"maximized":true}', undefined],
  ['null', undefined],
  ['{"bounds":{"x"', undefined],
])('a saved place of %s is read as %j', (text, expected) => {
  const folder = mkdtempSync(join(tmpdir(), 'routines-'));
  onTestFinished(() => rmSync(folder, { recursive: true }));
  writeFileSync(join(folder, 'placement.json'), text);
  expect(readPlacement(join(folder, 'placement.json'))).toEqual(expected);
});
