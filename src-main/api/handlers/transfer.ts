import { formatLocal } from '../../schedule/instants.ts';
import { installedCrontab } from '../../transfer/crontab/installed.ts';
import { importSource, previewImport } from '../../transfer/import.ts';
import { writeExport } from '../../transfer/write-export.ts';
import type { Handlers } from './handler.ts';

const USUAL_DAYS = 30;

export const transferHandlers: Handlers<'transfer'> = {
  'transfer.crontab': async (desk) => ({ text: await installedCrontab(await desk.environment()) }),
  'transfer.preview': previewImport,
  'transfer.import': (desk, source) => {
    desk.keeper.requireRoom();
    const plan = importSource(desk, source);
    return { reply: () => plan };
  },
  'transfer.export': async (desk, { format = 'json', days = USUAL_DAYS }) => {
    const today = formatLocal(desk.clock.now(), desk.zones.computer()).slice(0, 10);
    const fileName = `routines-${today}.${format}`;
    if (format === 'json') return { ...writeExport(desk), fileName };
    const { writeCalendar } = await import('../../transfer/write-calendar.ts');
    return { ...writeCalendar(desk, days), fileName };
  },
};
