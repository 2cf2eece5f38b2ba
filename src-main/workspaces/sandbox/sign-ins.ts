/** A sandbox has a copy of the agent's sign-in. A token that is renewed may be of single use, so each side gets the other's. */
import {
  closeSync,
  constants,
  fstatSync,
  openSync,
  readFileSync,
  renameSync,
  watch,
  writeFileSync,
} from 'node:fs';
import { dirname } from 'node:path';
import { PRIVATE_FILE } from '../../host/data-folder.ts';

const MOST_BYTES = 1024 * 1024;
/** For when the system has no watch to spare. */
const POLL_MS = 1000;
/** What an agent leaves when it has lost the race to renew a token. The winner's is on its way. */
const SIGNED_OUT = /^\s*(\{\s*\})?\s*$|"refresh_?token"\s*:\s*(""|null)/i;

export interface SignIn {
  outside: string;
  inside: string;
  /** What both last held. The sandbox cannot reach it. */
  agreed: string;
}

/** The agent could have put a link or a pipe there. */
function textOf(path: string): string | undefined {
  let file: number | undefined;
  try {
    file = openSync(path, constants.O_RDONLY | constants.O_NOFOLLOW | constants.O_NONBLOCK);
    const found = fstatSync(file);
    return found.isFile() && found.size <= MOST_BYTES ? readFileSync(file, 'utf8') : undefined;
  } catch {
    return undefined;
  } finally {
    if (file !== undefined) closeSync(file);
  }
}

function isJson(text: string): boolean {
  try {
    return JSON.parse(text) !== undefined;
  } catch {
    return false;
  }
}

function replace(path: string, text: string, draft: string): void {
  writeFileSync(draft, text, { mode: PRIVATE_FILE, flush: true });
  renameSync(draft, path);
}

/** The owner's side wins, and one who has signed out stays so. Gives false if it has to be tried again. */
export function reconcile({ outside, inside, agreed }: SignIn): boolean {
  const [theirs, ours, last] = [outside, inside, agreed].map(textOf);
  if (theirs === undefined) return true;
  const agree = (text: string): void => replace(agreed, text, `${agreed}.new`);
  try {
    if (theirs !== last) {
      replace(inside, theirs, `${agreed}.new`);
      agree(theirs);
    } else if (
      ours !== undefined &&
      ours !== last &&
      !SIGNED_OUT.test(ours) &&
      (isJson(ours) || !isJson(theirs))
    ) {
      replace(outside, ours, `${outside}.routines`);
      agree(ours);
    }
    return true;
  } catch {
    return false;
  }
}

/** Gives the function that stops it. */
export function keepInStep(signIns: SignIn[]): () => void {
  const look = (): void => signIns.forEach(reconcile);
  look();
  const folders = new Set(signIns.flatMap(({ outside, inside }) => [dirname(outside), dirname(inside)]));
  const watchers = [...folders].flatMap((folder) => {
    try {
      return watch(folder, { persistent: false }, look).on('error', () => {});
    } catch {
      return [];
    }
  });
  const timer = signIns.length > 0 ? setInterval(look, POLL_MS).unref() : undefined;
  return () => {
    clearInterval(timer);
    for (const watcher of watchers) watcher.close();
  };
}
