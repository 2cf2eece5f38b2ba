import { linkSync, mkdirSync, mkdtempSync, realpathSync, rmSync, symlinkSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { onTestFinished } from 'vitest';
import { areCovered, needsOf, rulesFor } from '../../../src-main/bots/permissions/rules/needs.ts';
import { Project } from '../../support/owners-project.ts';

export const use = (kind: string, input: object, tool = 'Tool') => ({
  kind,
  title: `${tool} ${Object.values(input)[0]}`,
  tool,
  input: JSON.stringify(input),
});
export const run = (command: unknown, more = {}) => use('execute', { command, ...more }, 'Bash');
export const edit = (path: string) => use('edit', { file_path: path }, 'Edit');
export const read = (path: string) => use('read', { file_path: path }, 'Read');
export const fetchOf = (url: string) => use('fetch', { url }, 'WebFetch');

/** A made-up home with a project in it, whose `src` has every kind of link that leads out. */
export function madeUpProject() {
  const root = realpathSync(mkdtempSync(join(tmpdir(), 'routines-rules-')));
  onTestFinished(() => rmSync(root, { recursive: true }));
  const home = join(root, 'home');
  const folder = join(home, 'app');
  const project = new Project(folder, { PATH: process.env.PATH, HOME: home });
  project.write({ 'src/a.ts': '', 'docs/a.md': '', 'docs/twin': '', 'web/src/a.ts': '', '../diary': '' });
  const links = { out: '../docs', file: '../docs/a.md', nowhere: '../../new', loop: 'loop' };
  for (const [name, target] of Object.entries(links)) symlinkSync(target, join(folder, 'src', name));
  linkSync(join(folder, 'docs/twin'), join(folder, 'src/twin'));
  const place = { folder, top: folder, home, dataFolder: join(home, 'data'), isCopy: false };
  mkdirSync(place.dataFolder);

  const covers = async (allow: string[], each) => areCovered(await needsOf(each, place), allow);
  return {
    root,
    home,
    folder,
    project,
    covers,
    async coveredOf(allow: string[], items: any[], asUse = (item) => item) {
      const answers = await Promise.all(items.map((item) => covers(allow, asUse(item))));
      return items.filter((_, index) => answers[index]);
    },
    offerFor: async (each, allow: string[] = []) =>
      rulesFor(await needsOf(each, place), allow, (text) => text),
  };
}
