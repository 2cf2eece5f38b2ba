import { existsSync } from 'node:fs';
import { join } from 'node:path';
import type { Writable } from 'node:stream';
import { inspect } from 'node:util';
import { createStream } from 'rotating-file-stream';
import type { Log } from './ports.ts';
import { PRIVATE_FILE } from './data-folder.ts';

export const LOG_FILE = 'routines.log';
const FILE_SIZE = '2M';
const OLD_FILES = 3;

export type LogListener = (level: keyof Log, line: string) => void;

/** Names and reasons come from users and bots. They must not forge a line or steer a terminal. */
function oneLine(text: string): string {
  return text.replaceAll(/\p{Cc}+/gu, ' ');
}

/** `routines.log` in the data folder. Debug lines go only to the listener. */
export function openLog(
  home: string,
  listener?: LogListener,
  mask = (text: string): string => text,
): Log & { reopenIfGone(): void; close(): Promise<void> } {
  let stream: Writable | undefined;

  function open(): Writable {
    const opened: Writable = createStream(LOG_FILE, {
      path: home,
      size: FILE_SIZE,
      rotate: OLD_FILES,
      mode: PRIVATE_FILE,
    });
    // A full disk is reported by the store. The log tries again at its next line.
    return opened.on('error', () => (stream = undefined));
  }

  function write(level: keyof Log, text: string): void {
    const line = oneLine(mask(text));
    listener?.(level, line);
    if (level !== 'debug') (stream ??= open()).write(`${new Date().toISOString()} ${level} ${line}\n`);
  }

  return {
    debug: (line) => write('debug', line),
    info: (line) => write('info', line),
    error: (line, cause) => write('error', cause === undefined ? line : `${line}: ${inspect(cause)}`),
    reopenIfGone() {
      if (existsSync(join(home, LOG_FILE))) return;
      stream?.end();
      stream = undefined;
    },
    close: () => new Promise((resolve) => (stream ? stream.end(resolve) : resolve())),
  };
}
