import { join } from 'node:path';
import { app, type MessageBoxOptions, session } from 'electron';
import { isSameSite } from './addresses.ts';
import { PAGE } from './page.ts';

/** Lets the page save a file that it made itself, such as an export, where the owner chooses. */
export function askWhereToSave(tell: (dialog: MessageBoxOptions) => void): void {
  session.defaultSession.on('will-download', (event, item) => {
    const address = URL.parse(item.getURL());
    if (address?.protocol !== 'blob:' || !isSameSite(address.pathname, PAGE)) return event.preventDefault();
    const name = item.getFilename();
    item.setSaveDialogOptions({ title: 'Save', defaultPath: join(app.getPath('downloads'), name) });
    item.once('done', (_event, state) => {
      if (state !== 'interrupted') return;
      const detail = 'Choose a folder that you can write to, on a disk with room to spare.';
      tell({ type: 'error', title: 'Not saved', message: `“${name}” could not be saved`, detail });
    });
  });
}
