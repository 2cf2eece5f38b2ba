import type { Entries } from './helper.ts';

/** A credential on Windows holds 2,560 bytes of UTF-16, and a character takes up to four. */
const PART = /[^]{1,640}/gu;

/**
 * Keeps each value as numbered parts, in one of two sets. The key's own entry names the set and its size, and is written
 * last, so a write that stops halfway leaves the old value whole.
 */
export function inParts(entries: Entries): Entries {
  const partKey = (key: string, set: string, index: number): string => `${key}/${set}${index}`;
  let queue: Promise<unknown> = Promise.resolve();

  function inTurn<Result>(work: () => Promise<Result>): Promise<Result> {
    const result = queue.then(work);
    queue = result.catch(() => {});
    return result;
  }

  /** From the last part, so that what an interruption leaves is found the next time. */
  async function clear(key: string, set: string): Promise<void> {
    let count = 0;
    while ((await entries.read(partKey(key, set, count))) !== undefined) count++;
    while (count > 0) await entries.delete(partKey(key, set, --count));
  }

  async function read(key: string): Promise<string | undefined> {
    const head = await entries.read(key);
    if (head === undefined) return undefined;
    const [, set, count] = /^([ab])(\d+)$/.exec(head) ?? [];
    const damaged = new Error('A part of the value is missing from the keychain. Set it again.');
    if (!set) throw damaged;
    let value = '';
    for (let index = 0; index < Number(count); index++) {
      const part = await entries.read(partKey(key, set, index));
      if (part === undefined) throw damaged;
      value += part;
    }
    return value;
  }

  async function write(key: string, value: string): Promise<void> {
    const [set, oldSet] = (await entries.read(key))?.startsWith('a') ? ['b', 'a'] : ['a', 'b'];
    const parts = value.match(PART) ?? [];
    await clear(key, set);
    for (const [index, part] of parts.entries()) await entries.write(partKey(key, set, index), part);
    await entries.write(key, `${set}${parts.length}`);
    await clear(key, oldSet);
  }

  async function remove(key: string): Promise<void> {
    await entries.delete(key);
    for (const set of ['a', 'b']) await clear(key, set);
  }

  return {
    read: (key) => inTurn(() => read(key)),
    write: (key, value) => inTurn(() => write(key, value)),
    delete: (key) => inTurn(() => remove(key)),
  };
}
