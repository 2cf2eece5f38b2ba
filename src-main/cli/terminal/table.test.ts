import { expect, test } from 'vitest';
import { asJson } from './print.ts';
import { table } from './table.ts';

test('columns line up across wide characters, emoji and accents', async () => {
  const rows = ['日本語', '👩‍💻', 'e\u0301'].map((name) => [name, '|']);
  expect((await table([], rows)).split('\n')).toEqual(['日本語  |', '👩‍💻      |', 'e\u0301       |']);
});

test('a narrow terminal cuts only the elastic columns, and never inside a character', async () => {
  const text = await table([], [['語'.repeat(40), 'x'.repeat(30)]], { elastic: [0], width: 56 });
  expect(text).toBe(`${'語'.repeat(11)}…   ${'x'.repeat(30)}`);
});

const HOSTILE = 'a\u001B[2Jb\u001B]52;c;aGk=\u0007c\r\nd\u0008\u202E\u0090e';

test('a cell cannot drive the terminal or start a row', async () => {
  expect(await table([], [[HOSTILE]])).toBe('abc d\uFFFD\uFFFD\uFFFDe');
});

test('JSON keeps such text exactly, yet prints only as plain characters', () => {
  expect(asJson({ HOSTILE })).toMatch(/^[ -~]+$/);
  expect(JSON.parse(asJson({ HOSTILE }, 2))).toEqual({ HOSTILE });
});
