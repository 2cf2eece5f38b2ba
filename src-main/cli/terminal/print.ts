import { systemCode } from '../../api/socket/address.ts';
import { EXIT } from '../exit-codes.ts';
import { asJson, asText } from './safe-text.ts';

let onLostReader = (): void => process.exit();

/** A command usually ends quietly once its reader has had enough, as with `| head`. This one goes on. */
export function outliveReader(): void {
  onLostReader = () => undefined;
}

function onError(error: Error): void {
  if (systemCode(error) !== 'EPIPE') {
    remark(`routines: The output cannot be written: ${error.message}`);
    process.exitCode = EXIT.fault;
  }
  onLostReader();
}

/** `text` must already be safe for a terminal. */
export function print(text: string): void {
  if (process.stdout.listenerCount('error') === 0) process.stdout.on('error', onError);
  process.stdout.write(text);
}

export function printJson(value: object): void {
  print(`${asJson(value, process.stdout.isTTY ? 2 : undefined)}\n`);
}

/** A line for the person, kept apart from the output that a script reads. */
export function remark(text: string): void {
  // With nowhere to complain to, the exit code still tells.
  if (process.stderr.listenerCount('error') === 0) process.stderr.on('error', () => undefined);
  process.stderr.write(`${asText(text)}\n`);
}
