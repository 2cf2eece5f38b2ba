import { join } from 'node:path';
import { app, BrowserWindow } from 'electron';

void app
  .whenReady()
  .then(() =>
    new BrowserWindow({ width: 1080, height: 720 }).loadFile(join(import.meta.dirname, 'index.html')),
  );
