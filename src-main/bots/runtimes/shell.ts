import { mkdtemp, rm, writeFile } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { messageOf } from '../../../src-shared/errors.ts';
import { openOutputPipe, type OutputPipe } from '../processes/output-pipe.ts';
import { plainText } from '../processes/plain-text.ts';
import { startTree, type Launch, type StartedTree } from '../processes/start-tree.ts';
import { unlessAborted, within } from '../processes/within.ts';
import { folderFault, workingFolder } from '../processes/working-folder.ts';
import type { Runtime, Turn, TurnResult } from './runtime.ts';
import { envelopeVariables, resultOf, scriptFor } from './shell-script.ts';

const TURNS_AT_ONCE = 32;
/** After a script exits, how long a filter such as `> >(tee log)` has to pass on the last of its output. */
const LINGER_MS = 250;

const STOPPED_EARLY: TurnResult = { status: 'not_started', detail: 'It was stopped before it began.' };
const STOPPED: TurnResult = { status: 'failed', reason: 'process_ended', detail: 'The script was stopped.' };

interface Started {
  tree: StartedTree;
  pipe: OutputPipe;
  silent: Promise<unknown>;
}

function launchFault(error: unknown, { command }: Launch): string {
  switch ((error as NodeJS.ErrnoException).code) {
    case 'ENOENT':
    case 'EACCES':
      return `The shell ${command} is missing or cannot be run. Install it, or set SHELL in the bot's variables (or the script's #! line) to another.`;
    case 'E2BIG':
      return "The bot's variables are too large for the system. Remove or shorten some.";
    default:
      return `The shell ${command} could not be started: ${messageOf(error)}`;
  }
}

async function start(launch: Launch, pipe: OutputPipe): Promise<Started> {
  try {
    const tree = await startTree(launch, ['ignore', ...pipe.targets]);
    return { tree, pipe, silent: pipe.connect(tree.child) };
  } catch (error) {
    await pipe.connect(undefined);
    throw new Error(launchFault(error, launch), { cause: error });
  }
}

async function watch(turn: Turn<'shell'>, { tree, pipe, silent }: Started): Promise<TurnResult> {
  turn.track(tree.root);
  const exit = await unlessAborted(turn.signal, tree.exited);
  if (exit) await within(LINGER_MS, silent);
  if (turn.signal.aborted || !turn.leaveRunning) await tree.end();
  pipe.finish();
  return exit ? resultOf(exit) : STOPPED;
}

async function runScript(turn: Turn<'shell'>, login: NodeJS.ProcessEnv, cwd: string): Promise<TurnResult> {
  const { config, message } = turn;
  const env = { ...login, ...config.env, ...envelopeVariables(message.envelope), PWD: cwd };
  const output = plainText((text) => turn.write(text));
  const errors = turn.writeError && plainText(turn.writeError);
  let folder: string | undefined;
  let started: Started | undefined;
  try {
    folder = await mkdtemp(join(tmpdir(), 'routines-turn-'));
    const { path, content, command, args } = scriptFor(message.text, {
      folder,
      env,
      platform: process.platform,
    });
    await writeFile(path, content);
    if (turn.signal.aborted) return STOPPED_EARLY;
    const pipe = await openOutputPipe(folder, output.write, errors?.write);
    started = await start({ command, args, cwd, env, mark: message.id }, pipe);
    return await watch(turn, started);
  } catch (error) {
    // A script that may have done something is never offered for another try.
    if (!started) return { status: 'not_started', detail: messageOf(error) };
    await started.tree.end();
    throw error;
  } finally {
    output.end();
    errors?.end();
    // The result matters more than a leftover in the temporary folder.
    if (folder) await rm(folder, { recursive: true, force: true }).catch(() => {});
  }
}

export function createShellRuntime(options: {
  environment: () => Promise<NodeJS.ProcessEnv>;
}): Runtime<'shell'> {
  return {
    capacity: TURNS_AT_ONCE,
    async run(turn) {
      const cwd = workingFolder(turn.config.cwd);
      // Either can hang, on a slow profile or a dead network disk.
      const ready = await unlessAborted(turn.signal, Promise.all([options.environment(), folderFault(cwd)]));
      if (!ready) return STOPPED_EARLY;
      const [login, fault] = ready;
      return fault ? { status: 'not_started', detail: fault } : runScript(turn, login, cwd);
    },
  };
}
