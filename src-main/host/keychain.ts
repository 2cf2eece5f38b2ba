import type { Keychain } from './ports.ts';

export function openKeychain(_env: NodeJS.ProcessEnv): Keychain {
  const detail = 'There is no keychain.';
  const refuse = (): Promise<never> => Promise.reject(new Error(detail));
  return { state: async () => ({ is: 'none', detail }), read: refuse, write: refuse, delete: refuse };
}
