import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { _electron, type Page } from '@playwright/test';
import { App, Computer } from '../../tests/app/harness.ts';
import { findElectron, PROJECT, SANDBOX_ARGS } from '../electron.ts';
import { withVirtualDesktop } from '../virtual-desktop.ts';
import { SAMPLE_LEFT, SAMPLE_NOW, SAMPLE_ZONE, seedWeeks } from './weeks.ts';

/** Runs the built app on the sample data, with both of its processes' clocks at the sample's moment. */
export function withSampleApp(work: (page: Page, app: App) => Promise<void>): Promise<void> {
  return withVirtualDesktop(async () => {
    const computer = new Computer();
    let app: App | undefined;
    try {
      // The core of this process must find the sample's project at `~`, as the app will.
      Object.assign(process.env, { HOME: computer.home, USERPROFILE: computer.home });
      await seedWeeks(computer.dataFolder);
      const setClock = `{ const real = Date.now; Date.now = () => real() + ${SAMPLE_NOW - Date.now()}; }`;
      const clockFile = join(computer.home, 'clock.cjs');
      writeFileSync(clockFile, setClock);
      app = new App(
        await _electron.launch({
          executablePath: findElectron(),
          args: ['--require', clockFile, PROJECT],
          chromiumSandbox: SANDBOX_ARGS.length === 0,
          env: { ...computer.env, TZ: SAMPLE_ZONE, LANG: 'en_GB.UTF-8' },
        }),
      );
      const page = await app.window();
      await page.addInitScript(`${setClock} localStorage.setItem('last-seen', '${SAMPLE_LEFT}');`);
      await page.reload();
      await work(page, app);
    } finally {
      await app?.quit();
      await computer.dispose();
    }
  });
}
