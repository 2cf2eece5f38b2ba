import { readdir, realpath } from 'node:fs/promises';
import { homedir } from 'node:os';
import { isAbsolute, join, relative, sep } from 'node:path';
import type { AgentConfig } from '../../src-shared/bot.ts';
import { workingFolder } from './processes/working-folder.ts';

// These hold keys wherever they are. `*` is the only wildcard, so that agents can be given them as they stand.
export const KEY_FOLDERS = ['.ssh', '.gnupg', '.aws', '.azure', '.kube', '.password-store'];
export const KEY_FILES = [
  '.netrc _netrc .npmrc .pypirc .pgpass .my.cnf .git-credentials .vault-token',
  '.env .env.* .envrc credentials.json .credentials.json *.tfstate',
  'id_rsa id_dsa id_ecdsa id_ed25519 id_*_sk',
  '*.pem *.key *.p12 *.pfx *.ppk *.jks *.keystore *.kdbx *.keychain-db',
].flatMap((names) => names.split(' '));
export const KEY_NAMES = [...KEY_FOLDERS, ...KEY_FILES];

const KEY_NAME = new RegExp(
  `^(${KEY_NAMES.map((name) => name.replaceAll('.', '\\.').replace('*', '.*')).join('|')})$`,
  'is',
);

/** What projects keep in place of the real file. */
const EXAMPLE = /^\.env\.(example|sample|template)$/i;

/** Where programs keep sign-ins in a home folder. These stay closed even to a bot whose folder is inside one. */
const HOME_STORES = [
  ...KEY_NAMES.filter((name) => !name.includes('*')),
  '.docker .mozilla .thunderbird .local/share/keyrings .local/share/kwalletd',
  '.config/gh .config/gcloud .config/op .config/rclone .config/google-chrome .config/chromium',
  '.claude.json .codex/auth.json .gemini/oauth_creds.json .local/share/opencode/auth.json',
  'Library/Keychains Library/Cookies AppData/Roaming/Microsoft AppData/Local/Microsoft',
  '.config/BraveSoftware .config/microsoft-edge .config/vivaldi .config/opera .config/mozilla .librewolf .var/app',
  '.config/google-chrome-beta .config/google-chrome-unstable snap/firefox snap/chromium snap/thunderbird .pki',
  '.config/git/credentials .config/hub .config/glab-cli .config/github-copilot .config/doctl .config/sops .oci',
  '.config/1Password .config/Bitwarden .cargo/credentials.toml .gem/credentials .terraform.d/credentials.tfrc.json',
  '.bash_history .zsh_history .local/share/fish/fish_history .Xauthority Library/Safari',
]
  .flatMap((paths) => paths.split(' '))
  .concat(
    ['Google/Chrome', 'Chromium', 'Firefox', 'BraveSoftware', 'Microsoft Edge', 'Arc', 'Vivaldi'].map(
      (name) => `Library/Application Support/${name}`,
    ),
  );

export function homeStores(home: string): string[] {
  return HOME_STORES.map((store) => join(home, store));
}

/** No list can name every program. What is directly in a home folder under such a name is settings, keys or history. */
const PROGRAMS_OWN = /^(\..*|Library|AppData|snap)$/s;

/** Where an agent is at work. All are full paths. */
export interface Surroundings {
  folder: string;
  /** The agent's own, which the bot's variables can make another than the owner's. */
  home: string;
  dataFolder: string;
}

export function surroundingsOf(config: AgentConfig, dataFolder: string): Surroundings {
  return { folder: workingFolder(config.cwd), home: workingFolder(config.env?.HOME), dataFolder };
}

/** True of the folder itself too. */
export function isInside(folder: string, path: string): boolean {
  const way = relative(folder, path);
  return way !== '..' && !way.startsWith(`..${sep}`) && !isAbsolute(way);
}

export function hasKeyName(path: string): boolean {
  return path.split(/[\\/]/).some((name) => KEY_NAME.test(name) && !EXAMPLE.test(name));
}

/** With links followed, and without those that are not there. */
export async function realPaths(paths: string[]): Promise<string[]> {
  const found = await Promise.all(paths.map((path) => realpath(path).catch(() => [])));
  return [...new Set(found.flat())];
}

/** The real paths that a bot that only reads is kept out of, beside those with a key's name. */
export async function closedPlaces({ folder, home, dataFolder }: Surroundings): Promise<string[]> {
  const homes = await realPaths([homedir(), home]);
  const [realFolder = folder] = await realPaths([folder]);
  const stores = await realPaths([dataFolder, ...homes.flatMap(homeStores)]);
  for (const each of homes.filter((one) => isInside(realFolder, one))) {
    const names = await readdir(each).catch(() => []);
    stores.push(...names.filter((name) => PROGRAMS_OWN.test(name)).map((name) => join(each, name)));
  }
  return [...new Set(stores)];
}
