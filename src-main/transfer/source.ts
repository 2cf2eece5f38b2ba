import { readFileSync, statSync } from 'node:fs';
import { isAbsolute } from 'node:path';
import { messageOf, Refusal } from '../../src-shared/errors.ts';
import { IMPORT_LIMITS, tooLargeToImport } from '../../src-shared/transfer.ts';

function readFile(path: string): string {
  const refusal = (message: string): Refusal => new Refusal('invalid_params', message, 'path');
  if (!isAbsolute(path)) throw refusal(`“${path}” is not an absolute path. Give the whole path of the file.`);
  try {
    // Opening a pipe or a device could wait for ever, and the scheduler with it.
    const entry = statSync(path);
    if (!entry.isFile())
      throw refusal(`${path} is ${entry.isDirectory() ? 'a folder' : 'a pipe or a device'}. Choose a file.`);
    if (entry.size > IMPORT_LIMITS.bytes) throw new Refusal('too_large', tooLargeToImport(path), 'path');
    return readFileSync(path, 'utf8');
  } catch (error) {
    if (error instanceof Refusal) throw error;
    if ((error as NodeJS.ErrnoException).code === 'ENOENT')
      throw new Refusal('not_found', `There is no file ${path}. Check its name.`, 'path');
    throw refusal(`${path} cannot be read (${messageOf(error)}). Check its permissions.`);
  }
}

export function readSource({ text, path }: { text?: string; path?: string }): string {
  if (text !== undefined && path !== undefined)
    throw new Refusal('invalid_params', 'Give either text or path, not both.', 'path');
  const content = path === undefined ? text : readFile(path);
  if (content === undefined)
    throw new Refusal('invalid_params', 'Give the text to import, or the path of a file.', 'text');
  if (Buffer.byteLength(content) > IMPORT_LIMITS.bytes)
    throw new Refusal('too_large', tooLargeToImport('The text'), 'text');
  if (content.includes('\0'))
    throw new Refusal(
      'invalid_params',
      'This is not UTF-8 text. Choose a crontab or an export, saved as UTF-8.',
    );
  if (content.trim() === '')
    throw new Refusal(
      'invalid_params',
      'This is empty, so there is nothing to import. Choose a crontab or an export.',
    );
  return content.replace(/^\uFEFF/, '');
}
