import { cpSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import type { Page } from '@playwright/test';
import { seedLongTalk } from '../scripts/sample/long-talk.ts';
import type { Computer } from '../tests/app/harness.ts';
import { painted, withCrowd } from './crowded-app.ts';
import { type Step, TOUR } from './input-tour.ts';
import { quantile, report, rounded, type Row, timedRow } from './measure.ts';

const ROUNDS = 7;
/** How long a finger holds the button, and how long a person takes between two things. */
const PRESS_MS = 60;
const PAUSE_MS = 400;
/** After a launch the app reads all its routines, once for the window and once for the tray. */
const LAUNCH_MS = 2500;
const NOTHING: Step = { input: { click: 'h1' }, outcome: 'true' };

/** Both from the input event's own time stamp. */
interface Times {
  /** To the next painted frame. A click counts the slower of its press and its release. */
  paint: number;
  /** To the frame that holds its outcome. */
  whole: number;
}

async function timeStep(page: Page, { input, outcome }: Step): Promise<Times> {
  if ('click' in input) await page.locator(input.click).first().hover();
  await sleep(PAUSE_MS);
  await page.evaluate(`void (window.timing = new Promise((resolve, reject) => {
    const stop = new AbortController();
    const paints = [];
    for (const type of ['pointerdown', 'pointerup', 'keydown']) addEventListener(type, async ({ timeStamp }) => {
      const since = () => performance.now() - timeStamp;
      paints.push(${painted('true')}.then(since));
      if (type === 'pointerdown') return;
      stop.abort();
      setTimeout(() => reject(new Error(${JSON.stringify(`This never came to hold: ${outcome}`)})), 10_000);
      const whole = await ${painted(outcome)}.then(since);
      const paint = Math.max(...(await Promise.all(paints)));
      resolve({ paint, whole: Math.max(paint, whole) });
    }, { capture: true, signal: stop.signal });
  }))`);
  if ('key' in input) await page.keyboard.press(input.key, { delay: PRESS_MS });
  else await Promise.all([page.mouse.down(), sleep(PRESS_MS).then(() => page.mouse.up())]);
  return page.evaluate<Times>('window.timing');
}

/** In a window that has just opened, so that each step is the first of its kind and finds nothing warmed up. */
async function walk(computer: Computer): Promise<Times[]> {
  const app = await computer.launch();
  const page = await app.window();
  await sleep(LAUNCH_MS);
  const times: Times[] = [];
  for (const step of [NOTHING, ...TOUR]) times.push(await timeStep(page, step));
  await app.quit();
  return times;
}

async function inputRows(computer: Computer): Promise<Row[]> {
  await seedLongTalk(computer.dataFolder);
  const { dataFolder, home } = computer;
  cpSync(dataFolder, join(home, 'seeded'), { recursive: true });
  const walks: Times[][] = [];
  for (let round = 0; round < ROUNDS; round++) {
    // Each walk reads and archives. The window's compiled code stays.
    rmSync(join(dataFolder, 'history.db-wal'), { force: true });
    cpSync(join(home, 'seeded'), dataFolder, { recursive: true });
    walks.push(await walk(computer));
  }
  const samples = (index: number, kind: keyof Times): number[] =>
    walks.flatMap((times) => times[index]?.[kind] ?? []);
  return TOUR.flatMap(({ name }, index) => {
    if (!name) return [];
    const row = timedRow({
      name,
      ours: samples(index + 1, 'paint'),
      baseline: samples(0, 'paint'),
      baselineName: 'a click that does nothing',
      target: { ms: 100 },
    });
    const whole = rounded(quantile(samples(index + 1, 'whole'), 0.5));
    return { ...row, figure: `${row.figure}; all of it after ${whole} ms` };
  });
}

report(await withCrowd(inputRows));
