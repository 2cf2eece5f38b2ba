import type { Network } from './ports.ts';

export function createNetwork(_environment: () => Promise<NodeJS.ProcessEnv>): Network {
  return {
    async post({ url, headers, body }, signal) {
      const response = await fetch(url, { method: 'POST', headers, body, redirect: 'manual', signal });
      const retryAfter = response.headers.get('retry-after') ?? undefined;
      return { status: response.status, retryAfter, body: await response.text() };
    },
    mail: () => Promise.reject(new Error('Mail cannot be sent yet.')),
  };
}
