/** The program that `Helper` starts. It answers its parent's requests in order. */

export type Request =
  { do: 'check' } | { do: 'read' | 'delete'; key: string } | { do: 'write'; key: string; value: string };

const SERVICE = 'Routines';

async function perform(request: Request): Promise<string | undefined> {
  const { AsyncEntry } = await import('@napi-rs/keyring').catch((cause: unknown) => {
    throw Object.assign(new Error('It cannot be loaded.', { cause }), { code: 'NoModule' });
  });
  // Left to choose, it falls back to the kernel's key store, which forgets at a restart.
  const entry = (key: string): InstanceType<typeof AsyncEntry> =>
    new AsyncEntry(SERVICE, key, { linux: { store: 'secret-service' } });
  if (request.do === 'read') return (await entry(request.key).getPassword()) ?? undefined;
  if (request.do === 'write') await entry(request.key).setPassword(request.value);
  else if (request.do === 'delete') await entry(request.key).deleteCredential();
  // Some logons, such as by an SSH key, have no credentials at all.
  else if (process.platform === 'win32') await entry('check').getPassword();
  return undefined;
}

async function answer(request: Request): Promise<void> {
  try {
    process.send?.({ value: await perform(request) });
  } catch (error) {
    const { code = '', message } = error as NodeJS.ErrnoException;
    process.send?.({ fault: { code, message } });
  }
}

let queue = Promise.resolve();
process.on('message', (request: Request) => (queue = queue.then(() => answer(request))));
// An exit would wait for the thread that waits for a prompt.
process.on('disconnect', () => process.kill(process.pid, 'SIGKILL'));
