import { once } from 'node:events';
import { chmodSync, lstatSync, rmSync } from 'node:fs';
import { connect, type Server } from 'node:net';
import { messageOf, Refusal } from '../../../src-shared/errors.ts';
import { systemCode } from './address.ts';

/** Listens at `path`, for this user alone, in place of whatever socket a dead owner left there. */
export async function listenPrivately(server: Server, path: string): Promise<void> {
  const isFile = process.platform !== 'win32';
  try {
    if (isFile) await removeStaleSocket(path);
    // `listen` makes the file before it returns, so it is never open to others and nothing else sees this mask.
    const mask = process.umask(0o077);
    try {
      server.listen(path);
    } finally {
      process.umask(mask);
    }
    await once(server, 'listening');
    if (isFile) chmodSync(path, 0o600);
  } catch (error) {
    server.close();
    if (error instanceof Refusal) throw error;
    throw new Refusal(
      'storage',
      `The socket ${path} cannot be opened (${messageOf(error)}). Set ROUTINES_HOME to a local folder of your own.`,
    );
  }
}

async function removeStaleSocket(path: string): Promise<void> {
  const found = lstatSync(path, { throwIfNoEntry: false });
  if (!found) return;
  if (!found.isSocket()) {
    throw new Refusal('conflict', `${path} is in the way of the socket, and is not one. Move it elsewhere.`);
  }
  if (await isAnswered(path)) {
    throw new Refusal(
      'conflict',
      `Another program is listening on ${path}. Stop it, or set ROUTINES_HOME to give this one its own socket.`,
    );
  }
  rmSync(path, { force: true });
}

async function isAnswered(path: string): Promise<boolean> {
  const probe = connect(path);
  try {
    await once(probe, 'connect');
    return true;
  } catch (error) {
    // Only a refusal proves that nobody listens: a busy listener gives another error.
    return systemCode(error) !== 'ECONNREFUSED' && systemCode(error) !== 'ENOENT';
  } finally {
    probe.destroy();
  }
}
