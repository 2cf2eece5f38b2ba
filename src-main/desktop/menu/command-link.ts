import { lstat, mkdir, readlink, rm, symlink } from 'node:fs/promises';
import { dirname } from 'node:path';

/** What an earlier copy of the app linked to: an AppImage, or the command in a macOS bundle. */
const OURS = /routines[^/]*\.AppImage$|\.app\/Contents\/Resources\/bin\/routines$/i;

/** Makes `link` lead to `target`. It replaces only a link that another copy of the app has left. */
export async function linkCommand(target: string, link: string): Promise<void> {
  const found = await lstat(link).catch(() => undefined);
  const before = found?.isSymbolicLink() ? await readlink(link) : '';
  if (found && before !== target && !OURS.test(before)) {
    throw new Error(`${link} is another program. Move it away, then try again.`);
  }
  await mkdir(dirname(link), { recursive: true });
  await rm(link, { force: true });
  await symlink(target, link);
}
