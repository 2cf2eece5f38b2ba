import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { copyFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { createInterface } from 'node:readline';
import { build } from 'vite';
import { findElectron, PROJECT, SANDBOX_ARGS } from '../scripts/electron.ts';
import type { Computer } from '../tests/app/harness.ts';
import { painted, shows, withCrowd } from './crowded-app.ts';
import { report, type Row, type Samples, timedRow } from './measure.ts';

const LAUNCHES = 21;
/** Chromium keeps a page's compiled code from the second time it sees it. */
const WARM_UPS = 2;
const ELECTRON = findElectron();
const BARE = join(import.meta.dirname, 'bare-window');

async function buildBareWindow(folder: string): Promise<string> {
  await build({
    configFile: false,
    root: BARE,
    base: './',
    logLevel: 'warn',
    build: { outDir: folder, emptyOutDir: true },
  });
  copyFileSync(join(BARE, 'main.mjs'), join(folder, 'main.mjs'));
  return join(folder, 'main.mjs');
}

/** From spawning Electron, with no debugger attached, until its page has painted what `ready` asks for. */
async function timeStart({ home, env }: Computer, entry: string, ready: string): Promise<number> {
  const probe = join(home, 'probe.cjs');
  writeFileSync(
    probe,
    `const { app } = require('electron');
     app.on('web-contents-created', (_, page) => page.once('dom-ready', async () => {
       await page.mainFrame.executeJavaScript(${JSON.stringify(painted(ready))});
       console.log('usable');
       setTimeout(() => app.quit(), 1500);
     }));`,
  );
  const start = performance.now();
  const child = spawn(ELECTRON, ['--require', probe, entry, ...SANDBOX_ARGS], {
    env,
    stdio: ['ignore', 'pipe', 'ignore'],
  });
  const exited = once(child, 'exit');
  for await (const line of createInterface(child.stdout)) {
    if (line !== 'usable') continue;
    const took = performance.now() - start;
    await exited;
    return took;
  }
  throw new Error(`${entry} ended before its window was usable.`);
}

async function startRow(computer: Computer): Promise<Row> {
  const bare = await buildBareWindow(join(computer.home, 'bare'));
  const samples: Samples = { ours: [], baseline: [] };
  for (let round = -WARM_UPS; round < LAUNCHES; round++) {
    const ours = await timeStart(computer, PROJECT, `${shows('.home-day')} && ${shows('.unread')}`);
    const baseline = await timeStart(computer, bare, shows('#ready'));
    if (round < 0) continue;
    samples.ours.push(ours);
    samples.baseline.push(baseline);
  }
  return timedRow({
    name: 'Launch to a painted Home, with 1,000 routines and 100,000 runs',
    ...samples,
    baselineName: 'a bare Electron React window',
    target: { times: 1.7 },
  });
}

report([await withCrowd(startRow)]);
