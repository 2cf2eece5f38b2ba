import type { Bot, RuntimeConfig } from '../../src-shared/bot.ts';
import type { Check } from '../../src-shared/doctor.ts';
import { findProgram } from '../runtimes/agent/find-program.ts';
import { scriptShell } from '../host/processes/user-shell.ts';
import { folderFault, workingFolder } from '../host/processes/working-folder.ts';

type ProcessRuntime = Exclude<RuntimeConfig, { kind: 'reminder' }>;

export interface Environments {
  /** What turns are started with, which is read again only when a profile changes. */
  inUse: NodeJS.ProcessEnv;
  /** What a new start of Routines would read. */
  fresh: NodeJS.ProcessEnv;
}

async function programOf(runtime: ProcessRuntime, login: NodeJS.ProcessEnv): Promise<string> {
  return runtime.kind === 'agent' ? runtime.command : scriptShell(login, runtime.env);
}

/** Only looks: starting an agent can cost money. */
async function find(runtime: ProcessRuntime, login: NodeJS.ProcessEnv): Promise<string | null> {
  return findProgram(
    await programOf(runtime, login),
    { ...login, ...runtime.env },
    workingFolder(runtime.cwd),
  );
}

async function checkBot(
  name: string,
  runtime: ProcessRuntime,
  { inUse, fresh }: Environments,
): Promise<Check> {
  const title = `Bot “${name}”`;
  const folder = workingFolder(runtime.cwd);
  const fix = await folderFault(folder);
  if (fix) return { title, status: 'problem', detail: 'Nothing can run in its folder.', fix };
  const found = await find(runtime, inUse);
  if (found) return { title, status: 'ok', detail: `Runs ${found} in ${folder}.` };
  const program = await programOf(runtime, inUse);
  if (await find(runtime, fresh)) {
    const detail = `${program} came onto your PATH after Routines started.`;
    return { title, status: 'problem', detail, fix: 'Quit Routines and start it again.' };
  }
  return {
    title,
    status: 'problem',
    detail: `${program} is not installed, is not executable, or is not on the login shell's PATH.`,
    fix:
      runtime.kind === 'agent'
        ? 'Install it, or edit the bot and give the program’s full path.'
        : "Install it, or set SHELL in the bot's variables to another.",
  };
}

export function checkBots(bots: readonly Bot[], environments: Environments): Promise<Check[]> {
  return Promise.all(
    bots.flatMap(({ name, runtime, archived }) =>
      archived || runtime.kind === 'reminder' ? [] : checkBot(name, runtime, environments),
    ),
  );
}
