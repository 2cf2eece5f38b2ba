import { type ChildProcess, spawn } from 'node:child_process';
import { messageOf } from '../../../src-shared/errors.ts';
import type { KeepAwake } from '../../host/ports.ts';

/** Each holds off sleep for as long as the command that it is given runs. */
const INHIBITORS: Partial<Record<NodeJS.Platform, [program: string, ...args: string[]]>> = {
  linux: ['systemd-inhibit', '--what=sleep:idle', '--who=Routines', '--why=A routine is running'],
  darwin: ['caffeinate', '-i'],
};

/** The command is `cat` on a pipe from this process, so the hold ends even when this process is killed. */
export function systemKeepAwake(
  platform: NodeJS.Platform,
  debug: (line: string) => void,
): KeepAwake | undefined {
  const inhibitor = INHIBITORS[platform];
  if (!inhibitor) return undefined;
  const [program, ...args] = inhibitor;
  const failed = (cause: string): void => debug(`${program} cannot keep the computer awake: ${cause}`);
  let holder: ChildProcess | undefined;
  return (awake) => {
    holder?.stdin?.destroy();
    holder = undefined;
    if (!awake) return;
    try {
      // Detached, it has no terminal on which to ask for a password.
      holder = spawn(program, [...args, 'cat'], { stdio: ['pipe', 'ignore', 'ignore'], detached: true })
        .on('error', (error) => failed(error.message))
        .on('exit', (code) => code && failed(`it exited with ${code}.`));
      holder.unref();
    } catch (error) {
      failed(messageOf(error));
    }
  };
}
