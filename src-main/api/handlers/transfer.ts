import type { OwnFolders } from '../../bots/own-folder.ts';
import { localDate } from '../../schedule/place.ts';
import type { Store } from '../../store/store.ts';
import { installedCrontab } from '../../transfer/crontab/installed.ts';
import { importSource, previewSource } from '../../transfer/import.ts';
import { writeExport } from '../../transfer/write-export.ts';
import type { Handlers } from './handler.ts';

const USUAL_DAYS = 30;

interface Needs {
  store: Pick<Store, 'rehearse'>;
  ownFolders: OwnFolders;
  /** The login shell's. */
  environment(this: void): Promise<NodeJS.ProcessEnv>;
}

export function transferHandlers({ store, ownFolders, environment }: Needs): Handlers<'transfer'> {
  return {
    'transfer.crontab': async () => ({ text: await installedCrontab(await environment()) }),
    // It imports and undoes that before anything can look, so that a preview can never differ from the import.
    'transfer.preview': (_stored, source) =>
      store.rehearse((commit) => previewSource(commit, ownFolders, source)).result,
    'transfer.import': (commit, source) => {
      const plan = importSource(commit, ownFolders, source);
      return { reply: () => plan };
    },
    'transfer.export': async (stored, { format = 'json', days = USUAL_DAYS }) => {
      const fileName = `routines-${localDate(stored.now(), stored.zones.computer())}.${format}`;
      if (format === 'json') return { ...writeExport(stored), fileName };
      const { writeCalendar } = await import('../../transfer/write-calendar.ts');
      return { ...writeCalendar(stored, days), fileName };
    },
  };
}
