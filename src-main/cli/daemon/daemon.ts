import { type ChildProcess, spawn } from 'node:child_process';
import { isatty } from 'node:tty';
import { messageOf, Refusal } from '../../../src-shared/errors.ts';
import { startService } from '../../api/service.ts';
import { dataFolder } from '../../host/data-folder.ts';
import type { KeepAwake, Log } from '../../host/ports.ts';
import { within } from '../../host/within.ts';
import { asLine, asText } from '../terminal/print.ts';
import { stamp } from '../terminal/times.ts';
import { createNotifier, desktopNotifier } from './notifier.ts';
import { createPrinter } from './printer.ts';

const LAST_LINES_MS = 5000;

export async function runDaemon(commandPath: string, verbose: boolean): Promise<void> {
  const printer = createPrinter();
  // Node undoes what nohup did to SIGHUP. What shows is that the output has been taken off the terminal.
  const endsWithTerminal = isatty(1);
  // Handled from the start and to the end, so that neither an early signal nor a second one cuts a stop short.
  const signalled = new Promise<NodeJS.Signals>((resolve) => {
    process.on('SIGTERM', resolve).on('SIGINT', resolve);
    process.on('SIGHUP', (signal) => endsWithTerminal && resolve(signal));
  });
  const write = (level: keyof Log, line: string): void => {
    if (level === 'debug' && !verbose) return;
    // systemd's journal adds the time itself.
    const time = process.env.JOURNAL_STREAM ? '' : `${stamp(new Date())}  `;
    const text = level === 'error' ? `Error: ${asText(line).replaceAll('\n', '\n    ')}` : asLine(line);
    printer.print(`${time}${text}`);
  };

  const home = dataFolder();
  const displaced = Promise.withResolvers<Refusal>();
  const notifier = createNotifier(desktopNotifier(process.platform), write);
  const service = await startService({
    home,
    owner: 'daemon',
    notifier,
    onLog: write,
    keepAwake: systemKeepAwake(process.platform, (line) => write('debug', line)),
    commandPath,
    onDisplaced: (why) => displaced.resolve(new Refusal('conflict', why)),
  });
  service.log.info(`Routines is ready. Data folder: ${home}. Socket: ${service.socketPath ?? 'none'}`);
  const cause = await Promise.race([signalled, displaced.promise]);
  if (typeof cause === 'string') service.log.info(`Stopping on ${cause}.`);
  await service.stop();
  if (typeof cause !== 'string') throw cause;
  write('info', 'Stopped.');
  if (
    await within(
      LAST_LINES_MS,
      printer.flushed().then(() => true),
    )
  )
    return;
  // All is saved, but Node cannot exit while a thread waits on a held terminal.
  process.removeAllListeners('SIGTERM').kill(process.pid, 'SIGTERM');
}

/** Each holds off sleep for as long as the command that it is given runs. */
const INHIBITORS: Partial<Record<NodeJS.Platform, [program: string, ...args: string[]]>> = {
  linux: ['systemd-inhibit', '--what=sleep:idle', '--who=Routines', '--why=A routine is running'],
  darwin: ['caffeinate', '-i'],
};

/** The command is `cat` on a pipe from this process, so the hold ends even when this process is killed. */
function systemKeepAwake(platform: NodeJS.Platform, debug: (line: string) => void): KeepAwake | undefined {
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
