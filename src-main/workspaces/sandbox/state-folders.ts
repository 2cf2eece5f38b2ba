/** An agent keeps its state beside its settings, hooks and plugins. It may write the first alone. */
import { copyFile, mkdir, readdir, stat, writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import { PRIVATE_FOLDER } from '../../host/data-folder.ts';
import { entryAt, realPath, type Rule, rulesFor } from './rules.ts';
import type { StateFolder } from './sandboxes.ts';
import type { SignIn } from './sign-ins.ts';

const SETTINGS_FILE = /settings|config|hooks|trusted|^opencode\.json|\.(md|toml|env|sh|[cm]?js|ts|py)$/i;
/** Of one process, or too large to copy. */
const RUNNING_FILE = /\.(sqlite|db|jsonl|log|lock)\b/;
const COPIED_BYTES = 1024 * 1024;
const RUN_FOLDERS = ['agents', 'commands', 'extensions', 'hooks', 'plugins', 'policies', 'rules', 'skills'];

/**
 * On Linux the agent is shown a folder of the sandbox's own, with the owner's entries mounted in it. So nothing new that
 * it makes there reaches the owner's, whatever a later version of the agent may take for a setting.
 */
export async function standIn(
  state: StateFolder,
  own: string,
): Promise<{ rules: Rule[]; signIns: SignIn[] }> {
  const path = await realPath(state.path);
  const shown = join(own, 'shown');
  const folders = [shown, path, ...state.kept.map((name) => join(path, name))];
  await Promise.all(folders.map((each) => mkdir(each, { recursive: true, mode: PRIVATE_FOLDER })));
  const names = await readdir(path);
  const rules: Rule[] = [{ path, access: 'write', source: shown }];
  for (const name of names) {
    if (state.passing.includes(name) || state.signIns.includes(name)) continue;
    const entry = join(path, name);
    const found = await stat(entry).catch(() => undefined);
    if (!found || RUNNING_FILE.test(name)) continue;
    const isState = found.isFile() && !SETTINGS_FILE.test(name) && found.size <= COPIED_BYTES;
    if (isState) await copyFile(entry, join(shown, name)).catch(() => {});
    else if (found.isDirectory() || found.isFile())
      rules.push({
        path: entry,
        access: state.kept.includes(name) ? 'write' : 'read',
        source: await realPath(entry),
      });
  }
  for (const name of state.settings.filter((each) => !names.includes(each))) {
    const source = join(own, name);
    await writeFile(source, name.endsWith('.json') ? '{}\n' : '');
    rules.push({ path: join(path, name), access: 'read', source });
  }
  const signIns = await Promise.all(
    state.signIns.map(async (name) => ({
      outside: await realPath(join(path, name)),
      inside: join(shown, name),
      agreed: join(own, `${name}.agreed`),
    })),
  );
  return { rules, signIns };
}

/** macOS cannot show one folder as another, but can guard a name that is not there. */
export async function inPlace(state: StateFolder): Promise<Rule[]> {
  const path = await realPath(state.path);
  await mkdir(path, { recursive: true, mode: PRIVATE_FOLDER });
  const open = [...state.kept, ...state.passing.filter((name) => !/snapshots|session-env/.test(name))];
  const guarded = [...state.settings, ...state.passing, ...RUN_FOLDERS, '.env', '.config.json', 'hooks.json'];
  for (const name of await readdir(path))
    if (SETTINGS_FILE.test(name) || (await entryAt(join(path, name)))?.isDirectory()) guarded.push(name);
  const closed = guarded.filter((name) => !open.includes(name)).map((name) => join(path, name));
  return [{ path, access: 'write' }, ...rulesFor('read', closed)];
}
