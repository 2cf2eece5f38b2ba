import { readdir, readFile, stat } from 'node:fs/promises';
import { homedir } from 'node:os';
import { dirname, join, resolve } from 'node:path';

/** Those of every common shell, since one profile may start another shell. */
const PROFILES = [
  '.profile .bash_profile .bash_login .bashrc .kshrc .cshrc .tcshrc .login',
  '$ZDOTDIR/.zshenv $ZDOTDIR/.zprofile $ZDOTDIR/.zshrc $ZDOTDIR/.zlogin .zshenv',
  '$XDG_CONFIG_HOME/fish/config.fish $XDG_CONFIG_HOME/fish/fish_variables $XDG_CONFIG_HOME/fish/conf.d/*',
  '/etc/profile /etc/profile.d/* /etc/zprofile /etc/zshenv /etc/zsh/* /etc/paths /etc/paths.d/*',
].flatMap((line) => line.split(' '));

/** The paths after `source`, `.`, `cat` or `<`, or in the list of a `for`. */
const READS = /(?:^|[\s;&|(\\])(?:source|\.|cat|<|in)((?:[ \t]+[^\s;&|()<>#]+)+)|<([^\s;&|()<>]+)/g;
const MOST_FILES = 300;
const LARGEST_BYTES = 256 * 1024;

function expanded(word: string, env: NodeJS.ProcessEnv): string {
  const home = homedir();
  const known: NodeJS.ProcessEnv = { ZDOTDIR: home, XDG_CONFIG_HOME: join(home, '.config'), ...env };
  const path = word
    .replaceAll(/["'`]/g, '')
    .replace(/^~(?=\/)/, '.')
    .replaceAll(
      /\$\{(\w+)[^${}]*\}|\$(\w+)/g,
      (_all, braced?: string, bare?: string) => known[braced ?? bare ?? ''] ?? '?',
    );
  return resolve(home, path);
}

/** The profiles, and the files that they are written to read. A pattern stands for its folder and all in it. */
export async function listProfileFiles(env: NodeJS.ProcessEnv): Promise<string[]> {
  const words = new Set(PROFILES.map((word) => expanded(word, env)));
  const files: string[] = [];
  // A set visits what is added during the walk. One at a time, so that a dead disk holds one thread.
  for (const path of words) {
    if (files.length >= MOST_FILES) break;
    if (path.includes('*')) {
      files.push(dirname(path));
      for (const name of await readdir(dirname(path)).catch(() => [])) words.add(join(dirname(path), name));
      continue;
    }
    if (/^\/(dev|proc|sys)\/|\?/.test(path)) continue;
    const found = await stat(path).catch(() => undefined);
    if (found && !found.isFile()) continue;
    files.push(path);
    if (!found || found.size > LARGEST_BYTES) continue;
    const code = (await readFile(path, 'utf8').catch(() => '')).replaceAll(/^[ \t]*#.*/gm, '');
    for (const [, list, single] of code.matchAll(READS)) {
      const paths = (list ?? single ?? '').split(/[ \t]+/).filter((word) => /[./$]/.test(word));
      for (const word of paths) words.add(expanded(word, env));
    }
  }
  return files;
}

/** Differs whenever one of the files has been made, changed or removed. */
export async function stampOf(files: string[]): Promise<string> {
  const stamps: string[] = [];
  for (const file of files) {
    const found = await stat(file).catch(() => undefined);
    stamps.push(found ? `${found.ino} ${found.size} ${found.ctimeMs}` : '');
  }
  return stamps.join();
}
