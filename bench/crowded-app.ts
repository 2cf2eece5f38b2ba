import { seedCrowd } from '../scripts/sample/crowd.ts';
import { withVirtualDesktop } from '../scripts/virtual-desktop.ts';
import { Computer } from '../tests/app/harness.ts';

const ROUTINES = 1000;
const RUNS_EACH = 100;

/** Page code that resolves once the first frame in which `test` holds has been painted. */
export function painted(test: string): string {
  return `new Promise(function look(done) {
    requestAnimationFrame(() => (${test}) ? scheduler.postTask(done, { priority: 'user-blocking' }) : look(done));
  })`;
}

export function shows(selector: string): string {
  return `document.querySelector(${JSON.stringify(selector)})?.checkVisibility({ visibilityProperty: true })`;
}

/** Gives `work` a desktop, and a data folder with 1,000 routines and 100,000 past runs. */
export function withCrowd<Result>(work: (computer: Computer) => Promise<Result>): Promise<Result> {
  return withVirtualDesktop(async () => {
    const computer = new Computer();
    try {
      await seedCrowd(computer.dataFolder, ROUTINES, RUNS_EACH);
      return await work(computer);
    } finally {
      await computer.dispose();
    }
  });
}
