import type { ChildProcess, StdioOptions } from 'node:child_process';
import { once } from 'node:events';
// Node's own cannot start a Windows .cmd, which is how npm installs an agent.
import { spawn } from 'cross-spawn';
import { endWatchedTree } from './end-tree.ts';
import type { ProcessRoot } from './process-root.ts';
import { MARK_VARIABLE } from './process-table.ts';
import { rootOf } from './system-table.ts';

export interface Launch {
  command: string;
  args: string[];
  cwd: string;
  env: NodeJS.ProcessEnv;
  mark: string;
}

export type Exit = { code: number; signal: null } | { code: null; signal: NodeJS.Signals };

export interface StartedTree {
  child: ChildProcess;
  root: ProcessRoot;
  /** Of the root alone, whoever still holds its output open. */
  exited: Promise<Exit>;
  end(): Promise<void>;
}

/** Starts a program so that all it starts can be found again. Rejects with the system's error if nothing ran. */
export async function startTree(launch: Launch, stdio: StdioOptions): Promise<StartedTree> {
  const { command, args, cwd, env, mark } = launch;
  const child = spawn(command, args, {
    cwd,
    env: { ...env, [MARK_VARIABLE]: mark },
    stdio,
    // A session of its own, with no terminal to prompt on. On Windows this would open a console instead.
    detached: process.platform !== 'win32',
    windowsHide: true,
  });
  if (child.pid === undefined) throw (await once(child, 'error'))[0];
  const root = rootOf(child.pid);
  return {
    child,
    root,
    exited: new Promise((resolve) => child.once('exit', (code, signal) => resolve({ code, signal } as Exit))),
    async end() {
      await endWatchedTree({ mark, root });
      // A root that could not be ended must not keep this program from exiting.
      child.unref();
    },
  };
}
