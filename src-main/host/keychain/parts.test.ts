import { expect, test } from 'vitest';
import { inParts } from './parts.ts';

/** Refuses what Credential Manager would, and every change once `changesLeft` is used up. */
function credentialManager() {
  const manager = { items: new Map<string, string>(), changesLeft: Infinity };
  const change = () => {
    if (manager.changesLeft-- <= 0) throw new Error('Interrupted');
  };
  const keychain = inParts({
    read: async (key) => manager.items.get(key),
    async write(key, value) {
      if (Buffer.byteLength(value, 'utf16le') > 2560) throw new Error('TooLong');
      change();
      manager.items.set(key, value.toWellFormed());
    },
    async delete(key) {
      change();
      manager.items.delete(key);
    },
  });
  return Object.assign(manager, { keychain });
}

test.each([
  ['a short value', 'a1'],
  ['3,000 characters', 'line\r\n'.repeat(500)],
  ['32,000 characters of which most take four bytes', `x${'😀'.repeat(31_999)}`],
])('%s is stored whole, and replacing or deleting it leaves no part', async (_what, value) => {
  const { keychain, items } = credentialManager();
  await keychain.write('key', value);
  expect(await keychain.read('key')).toBe(value);
  await keychain.write('key', 'short');
  expect([await keychain.read('key'), items.size]).toEqual(['short', 2]);
  await keychain.delete('key');
  expect([await keychain.read('key'), items.size]).toEqual([undefined, 0]);
});

test('wherever a write stops, the old value or the new is whole, and a delete finds all parts', async () => {
  const values = ['o', 'n'].map((letter) => letter.repeat(2000));
  const seen = new Set();
  for (let changes = 0; changes < 9; changes++) {
    const manager = credentialManager();
    await manager.keychain.write('key', values[0]);
    manager.changesLeft = changes;
    await expect(manager.keychain.write('key', values[1])).rejects.toThrow('Interrupted');
    manager.changesLeft = Infinity;
    seen.add(await manager.keychain.read('key'));
    await manager.keychain.delete('key');
    expect(manager.items.size).toBe(0);
  }
  expect([...seen]).toEqual(values);
});

test('calls at the same time do not mix their parts', async () => {
  const { keychain } = credentialManager();
  const [first, second] = ['1'.repeat(3000), '2'.repeat(1500)];
  const calls = [first, second].flatMap((value) => [keychain.write('key', value), keychain.read('key')]);
  expect(await Promise.all(calls)).toEqual([undefined, first, undefined, second]);
});

test('a value that has lost a part is an error, and never a shorter value', async () => {
  const { keychain, items } = credentialManager();
  await keychain.write('key', 'x'.repeat(3000));
  items.delete([...items.keys()][1]);
  await expect(keychain.read('key')).rejects.toThrow('Set it again.');
});
