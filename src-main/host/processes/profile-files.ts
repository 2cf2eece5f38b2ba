import { readdir, readFile, stat } from 'node:fs/promises';
import { homedir } from 'node:os';
import { dirname, join, resolve } from 'node:path';
import { namesSecret } from '../../../src-shared/secrets/looks.ts';

/** Those of every common shell, since one profile may start another shell. */
const PROFILES = [
  '.profile .bash_profile .bash_login .bashrc .kshrc .cshrc .tcshrc .login',
  '$ZDOTDIR/.zshenv $ZDOTDIR/.zprofile $ZDOTDIR/.zshrc $ZDOTDIR/.zlogin .zshenv',
  '$XDG_CONFIG_HOME/fish/config.fish $XDG_CONFIG_HOME/fish/fish_variables $XDG_CONFIG_HOME/fish/conf.d/*',
  '/etc/profile /etc/profile.d/* /etc/zprofile /etc/zshenv /etc/zsh/* /etc/paths /etc/paths.d/*',
].flatMap((line) => line.split(' '));

/** The paths after `source`, `.`, `cat` or `<`, or in the list of a `for`. */
const READS = /(?:^|[\s;&|(\\])(?:source|\.|cat|<|in)((?:[ \t]+[^\s;&|()<>#]+)+)|<([^\s;&|()<>]+)/g;
/** A variable that is set to what a program prints, in the syntax of any of those shells. */
const FETCHED = /\b(?:(\w{1,100})=|(?:setenv|set(?: -\w+){1,3}) (\w{1,100}) )"?(?:\$?\(|`)/g;
const KEEPS_SECRETS =
  /[(`] ?(?:\S{0,100}\/)?(?:op|pass|gopass|bw|rbw|lpass|vault|sops|doppler|secret-tool|security|keyring) /;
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

/** Such a key can change while every file stays as it is. */
function fetchesKey(code: string, env: NodeJS.ProcessEnv): boolean {
  const names = Array.from(code.matchAll(FETCHED), ([, assigned, set]) => assigned ?? set ?? '');
  return KEEPS_SECRETS.test(code) || names.some((name) => name in env && namesSecret(name) !== 'no');
}

/** The profiles, and the files that they are written to read. A pattern stands for its folder and all in it. */
export async function listProfileFiles(
  env: NodeJS.ProcessEnv,
): Promise<{ files: string[]; fetchesKeys: boolean }> {
  const words = new Set(PROFILES.map((word) => expanded(word, env)));
  const files: string[] = [];
  let fetchesKeys = false;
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
    fetchesKeys ||= fetchesKey(code, env);
    for (const [, list, single] of code.matchAll(READS)) {
      const paths = (list ?? single ?? '').split(/[ \t]+/).filter((word) => /[./$]/.test(word));
      for (const word of paths) words.add(expanded(word, env));
    }
  }
  return { files, fetchesKeys };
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
