import { randomUUID } from 'node:crypto';
import { homedir } from 'node:os';
import type { Log } from '../../ports.ts';
import { startTree } from './start-tree.ts';
import { userShell } from './user-shell.ts';
import { within } from './within.ts';

const TIME_LIMIT_MS = 10_000;
/** A profile that hangs must not hold up every turn, nor one slow start spoil them all. */
const RETRY_AFTER_MS = 5 * 60_000;
const MAX_OUTPUT_CHARS = 4 * 1024 * 1024;

/** What Electron, Chromium and npm set for this program, and would mislead a bot's. A profile may set them again. */
const SET_BY_LAUNCH =
  /^(ELECTRON_.*|NODE_ENV_ELECTRON_VITE|CHROME_DESKTOP|ORIGINAL_XDG_CURRENT_DESKTOP|GDK_BACKEND|FC_FONTATIONS|NO_AT_BRIDGE|npm_.*|INIT_CWD)$/;
/** What is true only of the shell that was asked. */
const SET_BY_SHELL = /^(ROUTINES_MARK|PWD|OLDPWD|SHLVL|_)$/;

function without(names: RegExp, env: NodeJS.ProcessEnv): NodeJS.ProcessEnv {
  return Object.fromEntries(Object.entries(env).filter(([name]) => !names.test(name)));
}

function usersOwn(env: NodeJS.ProcessEnv): NodeJS.ProcessEnv {
  const own = without(SET_BY_LAUNCH, env);
  // Electron rewrites this one to get a tray icon.
  if (env.ORIGINAL_XDG_CURRENT_DESKTOP) own.XDG_CURRENT_DESKTOP = env.ORIGINAL_XDG_CURRENT_DESKTOP;
  return own;
}

function parseEnvironment(listing: string): NodeJS.ProcessEnv {
  const variables = listing.split('\0').map((entry) => /^([^=]+)=(.*)$/s.exec(entry)?.slice(1));
  return Object.fromEntries(variables.filter((variable) => variable !== undefined));
}

// shell-env would do this, but it cannot end a shell that hangs, and it splits values that span lines.
async function askLoginShell(env: NodeJS.ProcessEnv, timeLimitMs: number): Promise<NodeJS.ProcessEnv> {
  const mark = randomUUID();
  const fence = randomUUID();
  const command = userShell(env);
  const args = ['-i', '-l', '-c', `printf ${fence}; /usr/bin/env -0 && printf ${fence}`];
  const tree = await startTree({ command, args, cwd: homedir(), env, mark }, ['ignore', 'pipe', 'ignore']);
  const abandon = (): void => void tree.child.kill('SIGKILL');
  process.once('exit', abandon);

  const listed = new Promise<string | undefined>((resolve) => {
    let output = '';
    tree.child.stdout?.setEncoding('utf8').on('data', (text: string) => {
      output += text;
      const [, listing, after] = output.split(fence);
      if (after !== undefined) resolve(listing);
      else if (output.length > MAX_OUTPUT_CHARS) resolve(undefined);
    });
    tree.child.once('close', () => resolve(undefined));
  });
  const listing = await within(timeLimitMs, listed);
  tree.child.stdout?.destroy();
  // After a clean login, what the profile started is left alone: the environment may point at it, as at ssh-agent.
  if (listing === undefined || !(await within(timeLimitMs, tree.exited))) await tree.end();
  process.off('exit', abandon);
  if (listing === undefined) {
    throw new Error(`${command} exited early, or took more than ${timeLimitMs / 1000} seconds to log in.`);
  }
  return parseEnvironment(listing);
}

/** Some profiles set PATH from nothing, which would lose what the terminal that started this program had added. */
function joinedPath(...paths: (string | undefined)[]): string {
  return [...new Set(paths.flatMap((path) => path?.split(':') ?? []))].filter(Boolean).join(':');
}

/**
 * The environment that the user has in a terminal, which an app started from the desktop lacks.
 * It is read on first use and then kept. If it cannot be read, this program's own stands in.
 */
export function loginEnvironment(
  log: Pick<Log, 'error'>,
  timeLimitMs = TIME_LIMIT_MS,
): () => Promise<NodeJS.ProcessEnv> {
  let kept: Promise<NodeJS.ProcessEnv> | undefined;
  let retryAt = Infinity;

  async function read(): Promise<NodeJS.ProcessEnv> {
    const inherited = usersOwn(process.env);
    if (process.platform === 'win32') return inherited;
    try {
      const login = await askLoginShell(inherited, timeLimitMs);
      return { ...without(SET_BY_SHELL, login), PATH: joinedPath(login.PATH, inherited.PATH) };
    } catch (error) {
      log.error("The login shell's environment could not be read, so bots may not find your tools.", error);
      retryAt = performance.now() + RETRY_AFTER_MS;
      return inherited;
    }
  }

  return () => {
    if (!kept || performance.now() >= retryAt) {
      retryAt = Infinity;
      kept = read();
    }
    return kept;
  };
}
