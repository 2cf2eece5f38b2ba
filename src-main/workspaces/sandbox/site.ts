import { join } from 'node:path';
import type { Reach } from './reach.ts';
import type { Enclosure, Wish } from './sandboxes.ts';

/** What each system builds a sandbox from. */
export interface Site {
  wish: Wish;
  reach: Reach;
  /** The sandbox's own, which it cannot reach as a whole. */
  folder: string;
  temporary: string;
  caches: string;
  env: NodeJS.ProcessEnv;
  /** These are undone last to first. */
  onClose(this: void, undo: () => unknown): void;
  /** It holds something that the next start has to save. */
  keepFolder(): void;
}

export type Built = Omit<Enclosure, 'close'>;

/** What is in the owner's caches is run outside, so each bot has its own. */
export function cacheVariables(caches: string): NodeJS.ProcessEnv {
  const folders = {
    XDG_CACHE_HOME: 'cache',
    XDG_STATE_HOME: 'state',
    npm_config_cache: 'npm',
    npm_config_devdir: 'node-gyp',
    pnpm_config_store_dir: 'pnpm',
    YARN_CACHE_FOLDER: 'yarn',
    YARN_GLOBAL_FOLDER: 'yarn-berry',
    BUN_INSTALL_CACHE_DIR: 'bun',
    PIP_CACHE_DIR: 'pip',
    GOCACHE: 'go-build',
    GOMODCACHE: 'go',
    CARGO_HOME: 'cargo',
    GRADLE_USER_HOME: 'gradle',
    // These agents keep a database beside their settings.
    CODEX_SQLITE_HOME: 'codex',
    OPENCODE_DB: 'opencode.db',
  };
  return {
    ...Object.fromEntries(Object.entries(folders).map(([name, folder]) => [name, join(caches, folder)])),
    // These would only be refused, and listed.
    npm_config_update_notifier: 'false',
    HUSKY: '0',
  };
}

export function proxyVariables(url: string): NodeJS.ProcessEnv {
  const upper = { HTTP_PROXY: url, HTTPS_PROXY: url, ALL_PROXY: url, NO_PROXY: undefined };
  const lower = Object.entries(upper).map(([name, value]) => [name.toLowerCase(), value]);
  return { ...upper, ...Object.fromEntries(lower), NODE_USE_ENV_PROXY: '1' };
}
