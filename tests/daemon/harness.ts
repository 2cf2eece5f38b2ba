import { test as base, vi } from 'vitest';
import type { Client } from '../../src-main/api/socket/client.ts';
import { type Launched, Sandbox } from './sandbox.ts';

/** Asking for `daemon` or `client` starts a daemon in the test's own sandbox. */
export const test = base.extend<{ sandbox: Sandbox; daemon: Launched; client: Client }>({
  sandbox: async ({}, use) => {
    const sandbox = new Sandbox();
    await use(sandbox);
    await sandbox.dispose();
  },
  daemon: async ({ sandbox }, use) => use(await sandbox.startDaemon()),
  client: async ({ sandbox, daemon: _started }, use) => use(await sandbox.connect()),
});

/** Repeats `check` until it stops throwing. */
export function eventually<Value>(check: () => Value | Promise<Value>): Promise<Value> {
  return vi.waitFor(check, { timeout: 45_000, interval: 25 });
}

export function inSeconds(seconds: number): string {
  return new Date(Date.now() + seconds * 1000).toISOString();
}
