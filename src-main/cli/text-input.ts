import { isUtf8 } from 'node:buffer';
import { createReadStream } from 'node:fs';
import { messageOf, Refusal } from '../../src-shared/errors.ts';
import { LIMITS } from '../../src-shared/limits.ts';

/** What a bot is to be sent: the words after `--`, or a file. Undefined when neither was given. */
export async function textFrom(words: string[], file: string | undefined): Promise<string | undefined> {
  if (file === undefined) return words.length > 0 ? words.join(' ') : undefined;
  if (words.length > 0) throw new Refusal('invalid_params', 'Give the text or --file, not both.');
  return readText(file);
}

/** Reads a file, or standard input for `-`, and stops early when it is too large to send. */
export async function readText(
  file: string,
  maxBytes: number = LIMITS.lineBytes,
  fix = 'Send less.',
): Promise<string> {
  const name = file === '-' ? 'Standard input' : file;
  const chunks: Buffer[] = [];
  let length = 0;
  try {
    for await (const chunk of file === '-' ? process.stdin : createReadStream(file)) {
      length += chunk.length;
      if (length > maxBytes) break;
      chunks.push(chunk);
    }
  } catch (error) {
    throw new Refusal('invalid_params', `${name} cannot be read: ${messageOf(error)}`);
  }
  if (length > maxBytes)
    throw new Refusal('too_large', `${name} holds more than ${maxBytes.toLocaleString('en')} bytes. ${fix}`);
  const bytes = Buffer.concat(chunks);
  if (!isUtf8(bytes)) throw new Refusal('invalid_params', `${name} is not UTF-8 text. Save it as UTF-8.`);
  return new TextDecoder().decode(bytes);
}
