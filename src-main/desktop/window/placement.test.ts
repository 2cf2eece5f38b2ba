import { expect, test } from 'vitest';
import { fitOnto } from './placement.ts';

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
