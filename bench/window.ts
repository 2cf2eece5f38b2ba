import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { copyFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { createInterface } from 'node:readline';
import type { Page } from '@playwright/test';
import { build } from 'vite';
import { findElectron, PROJECT, SANDBOX_ARGS } from '../scripts/electron.ts';
import { seedCrowd } from '../scripts/sample/crowd.ts';
import { withVirtualDesktop } from '../scripts/virtual-desktop.ts';
import { Computer } from '../tests/app/harness.ts';
import { report, type Row, type Samples, timedRow } from './measure.ts';

const ROUTINES = 1000;
const RUNS_EACH = 100;
const ROUNDS = 7;
const LAUNCHES = 21;
/** Chromium keeps a page's compiled code from the second time it sees it. */
const WARM_UPS = 2;
const ELECTRON = findElectron();
const BARE = join(import.meta.dirname, 'bare-window');

/** Page code that resolves once the first frame in which `test` holds has been painted. */
function painted(test: string): string {
  return `new Promise(function look(done) {
    requestAnimationFrame(() => (${test}) ? scheduler.postTask(done, { priority: 'user-blocking' }) : look(done));
  })`;
}

function shows(selector: string): string {
  return `document.querySelector(${JSON.stringify(selector)})?.checkVisibility({ visibilityProperty: true })`;
}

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
       setTimeout(() => app.quit(), 500);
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
    target: { times: 1.5 },
  });
}

/** From the input event's own time stamp until its outcome, data and all, is painted. */
async function timeInput(page: Page, act: () => Promise<void>, outcome: string): Promise<number> {
  await page.evaluate(`void (window.timing = new Promise((resolve) => {
    const stop = new AbortController();
    for (const type of ['pointerup', 'keydown']) addEventListener(type, ({ timeStamp }) => {
      stop.abort();
      ${painted(outcome)}.then(() => resolve(performance.now() - timeStamp));
    }, { capture: true, signal: stop.signal });
  }))`);
  await act();
  const took = await page.evaluate<number>('window.timing');
  await page.evaluate('new Promise(requestIdleCallback)');
  return took;
}

async function inputRows(computer: Computer): Promise<Row[]> {
  const page = await (await computer.launch()).window();
  const click = (selector: string) => (): Promise<void> =>
    page.locator(selector).first().click({ delay: 60 });
  const go = (name: string): (() => Promise<void>) => click(`nav button:has-text("${name}") >> nth=-1`);
  const press = (key: string) => (): Promise<void> => page.keyboard.press(key);
  const typed = (text: string): string => `document.activeElement.value === '${text}'`;
  const nothing = [click('h1'), 'true'] as const;
  const steps: [name: string, act: () => Promise<void>, outcome: string, first?: () => Promise<void>][] = [
    ['Click to the list of routines', go('Routines'), shows('.routine-row')],
    ["Click to a routine's runs", click('.routine-open'), shows('.run-row')],
    ['Click to the week', go('Calendar'), shows('.chip')],
    ['Click to the week before', click('[aria-label="Previous week"]'), `!${shows('[aria-current="date"]')}`],
    ['Click to search', go('Search'), shows('[type="search"]'), click('button:text("This week")')],
    ['Key to search results', press('c'), shows('.results mark')],
    ['Key in the search field, with results shown', press('o'), typed('co')],
    ['Click to the editor', go('New routine'), shows('form'), () => page.getByRole('searchbox').clear()],
    ['Key in the editor', press('a'), typed('a'), () => page.getByRole('textbox', { name: 'Name' }).focus()],
    ['Click to a conversation', go('Shell'), shows('main [data-item-index]'), press('Backspace')],
    ['Click to Home', go('Home'), shows('.home-day')],
  ];
  const samples = steps.map((): number[] => []);
  const baseline: number[] = [];
  for (let round = 0; round < ROUNDS; round++) {
    baseline.push(await timeInput(page, ...nothing));
    for (const [index, [, act, outcome, first]] of steps.entries()) {
      await first?.();
      samples[index]?.push(await timeInput(page, act, outcome));
    }
  }
  return steps.map(([name], index) =>
    timedRow({
      name,
      ours: samples[index] ?? [],
      baseline,
      baselineName: 'a click that does nothing',
      target: { ms: 100 },
    }),
  );
}

export async function windowRows(): Promise<Row[]> {
  return withVirtualDesktop(async () => {
    const computer = new Computer();
    try {
      await seedCrowd(computer.dataFolder, ROUTINES, RUNS_EACH);
      return [await startRow(computer), ...(await inputRows(computer))];
    } finally {
      await computer.dispose();
    }
  });
}

if (import.meta.main) report(await windowRows());
