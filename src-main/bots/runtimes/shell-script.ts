import { constants } from 'node:os';
import { join } from 'node:path';
import type { Envelope } from '../../../src-shared/message.ts';
import type { Exit } from '../processes/start-tree.ts';
import { userShell } from '../processes/user-shell.ts';
import type { TurnResult } from './runtime.ts';

const BYTE_ORDER_MARK = '\uFEFF';

export interface Script {
  path: string;
  content: string;
  command: string;
  args: string[];
}

/**
 * How a text is run. It goes in a file, not on the command line, where it would need quoting on Windows, be shown to
 * every user, and make `pgrep -f name` find the script itself. A first line of `#!` names another program to run it.
 */
export function scriptFor(
  text: string,
  { folder, env, platform }: { folder: string; env: NodeJS.ProcessEnv; platform: NodeJS.Platform },
): Script {
  const clean = text.startsWith(BYTE_ORDER_MARK) ? text.slice(1) : text;
  if (platform !== 'win32') {
    const path = join(folder, 'script');
    const named = /^#![ \t]*(\/.*)/.exec(clean)?.[1];
    const [command = userShell(env), ...options] = named?.trim().split(/\s+/) ?? [];
    return { path, content: `${clean.replaceAll('\r\n', '\n')}\n`, command, args: [...options, path] };
  }
  const path = join(folder, 'script.ps1');
  const call = [
    '[Console]::OutputEncoding = [Text.UTF8Encoding]::new($false)',
    `& '${path.replaceAll(/['\u2018-\u201B]/g, '$&$&')}'`,
    'if (-not $? -and -not $LASTEXITCODE) { exit 1 }',
    'exit $LASTEXITCODE',
  ].join('; ');
  return {
    path,
    // Without the mark, Windows PowerShell reads a file in the ANSI code page.
    content: BYTE_ORDER_MARK + clean,
    command: 'powershell.exe',
    args: ['-NoLogo', '-NonInteractive', '-ExecutionPolicy', 'Bypass', '-Command', call],
  };
}

/** A variable that is undefined here is left out of the script's environment, even if it was inherited. */
export function envelopeVariables(envelope: Envelope | undefined): NodeJS.ProcessEnv {
  return {
    ROUTINE_NAME: envelope?.name,
    ROUTINE_SCHEDULED_FOR: envelope?.scheduledFor,
    ROUTINE_UNATTENDED: envelope && '1',
    // No variable can hold a NUL.
    ROUTINE_GATE_OUTPUT: envelope?.gateOutput?.replaceAll('\0', ' '),
  };
}

/** Shells report a command that a signal ended as this plus the signal's number. */
const SIGNAL_CODE_BASE = 128;

function meaningOf(code: number): string {
  if (code === 126) return ': a command could not be run. Check that it is a program and is executable';
  if (code === 127) return ': a command was not found. Check its spelling, or give its full path';
  const signal = Object.entries(constants.signals).find(([, number]) => SIGNAL_CODE_BASE + number === code);
  return signal ? `, which usually means that a command was ended by ${signal[0]}` : '';
}

export function resultOf({ code, signal }: Exit): TurnResult {
  if (signal)
    return { status: 'failed', reason: 'process_ended', detail: `The script was ended by ${signal}.` };
  if (code === 0) return { status: 'done', exitCode: 0 };
  const detail = `The script exited with code ${code}${meaningOf(code)}.`;
  return { status: 'failed', reason: 'error', exitCode: code, detail };
}
