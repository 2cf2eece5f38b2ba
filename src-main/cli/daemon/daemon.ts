import type { Log } from '../../ports.ts';
import { startService } from '../../service.ts';
import { dataFolder } from '../../store/data-folder.ts';
import { outliveReader, print } from '../terminal/print.ts';
import { asLine, asText } from '../terminal/safe-text.ts';
import { stamp } from '../terminal/times.ts';
import { systemKeepAwake } from './keep-awake.ts';
import { createNotifier, desktopNotifier } from './notifier.ts';

const STOP_SIGNALS = ['SIGTERM', 'SIGINT', 'SIGHUP'] as const;

export async function runDaemon(commandPath: string, verbose: boolean): Promise<void> {
  outliveReader();
  // Handled from the start and to the end, so that neither an early signal nor a second one cuts a stop short.
  const signalled = new Promise<string>((resolve) => {
    for (const signal of STOP_SIGNALS) process.on(signal, resolve);
  });
  const write = (level: keyof Log, line: string): void => {
    if (level === 'debug' && !verbose) return;
    // systemd's journal adds the time itself.
    const time = process.env.JOURNAL_STREAM ? '' : `${stamp(new Date())}  `;
    const text = level === 'error' ? `Error: ${asText(line).replaceAll('\n', '\n    ')}` : asLine(line);
    print(`${time}${text}\n`);
  };

  const home = dataFolder();
  const notifier = createNotifier(desktopNotifier(process.platform), write);
  const service = await startService({
    home,
    owner: 'daemon',
    notifier,
    onLog: write,
    keepAwake: systemKeepAwake(process.platform, (line) => write('debug', line)),
    commandPath,
  });
  service.log.info(`Routines is ready. Data folder: ${home}. Socket: ${service.socketPath ?? 'none'}`);
  service.log.info(`Stopping on ${await signalled}.`);
  await service.stop();
  write('info', 'Stopped.');
}
