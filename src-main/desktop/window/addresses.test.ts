import { join, resolve } from 'node:path';
import { expect, test } from 'vitest';
import { fileFor, isForBrowser } from './addresses.ts';

const root = resolve('renderer');

test("an address names only a file of the window's build", () => {
  expect(fileFor('routines://app/assets/a.js?x=1', root)).toBe(join(root, 'assets', 'a.js'));
  expect(fileFor('routines://app/%2e%2e/../main/index.js', root)).toBe(join(root, 'main', 'index.js'));
  for (const address of [
    'routines://other/index.html',
    'other://app/index.html',
    'routines://app',
    'nonsense',
  ]) {
    expect(fileFor(address, root)).toBeUndefined();
  }
});

test('only web and mail links are opened', () => {
  const web = ['https://example.com', 'HTTP://example.com', 'mailto:me@example.com'];
  expect([...web, 'file:///tmp/run.sh', 'javascript:1', 'ms-settings:', ''].filter(isForBrowser)).toEqual(
    web,
  );
});
