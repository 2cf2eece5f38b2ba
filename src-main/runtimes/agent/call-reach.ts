/** What an agent says of a call beyond its input, by which a routine's rules are matched. */
import type { ToolCallUpdate } from '@agentclientprotocol/sdk';
import { z } from 'zod';
import type { Reach, ToolUse } from '../agent-turn.ts';
import type { CallFacts } from './presets.ts';
import type { Session } from './session.ts';

type Call = CallFacts & ToolUse & { id: string; output?: string | undefined };

const CHANGES_FOLDER = /\b(cd|pushd|popd|chdir)\b/;
/** It cuts a long prompt short, and the other title that it has can name an address that it does not fetch. */
const GEMINI_FETCH = /^Processing URLs and instructions from prompt: "(.*)(?<!\.\.\.)"$/s;
const withWorkdir = z.object({ workdir: z.string() });

/** The first call that may have left the session's shell in another folder. Claude's next command starts there. */
const firstMoves = new WeakMap<Session, string>();

/** It says where a command runs in words, as `[in web] (Runs the tests)`. */
function fromGemini({ kind, title, input, output = '' }: Call): Reach {
  if (kind === 'fetch') {
    const words = GEMINI_FETCH.exec(title)?.[1]?.split(/\s+/);
    return { urls: words?.filter((word) => word.includes('://')) };
  }
  if (kind !== 'execute' || input !== title) return {};
  if (!output.startsWith('[in ')) return { command: input };
  const cwd = /^\[in ([^\]]+)\][^\]]*$/.exec(output)?.[1];
  return { command: input, cwd, isPartlyTold: cwd === undefined };
}

/** Only its diff names where a file is moved to, and it leaves out a diff that is large. */
function fromCodex({ kind, tool, locations = [] }: Call, diffPaths: string[] = []): Reach {
  const targets = new Set(diffPaths.filter((path) => !locations.includes(path)));
  const withoutDiff = locations.filter((path) => !diffPaths.includes(path));
  return { isPartlyTold: tool === 'write_stdin' || (kind === 'edit' && withoutDiff.length > targets.size) };
}

export function reachOf(
  call: Call,
  update: ToolCallUpdate,
  before: Reach | undefined,
  session: Session,
): Reach {
  const { preset } = session.connection;
  const diffs = update.content?.flatMap((part) => (part.type === 'diff' ? [part.path] : []));
  const diffPaths = diffs?.length ? diffs : before?.diffPaths;
  if (call.kind === 'execute' && CHANGES_FOLDER.test(call.input) && !firstMoves.has(session))
    firstMoves.set(session, call.id);
  const mayHaveMoved = (firstMoves.get(session) ?? call.id) !== call.id;
  const reach = { diffPaths, mayHaveMoved, isMcp: preset?.mcpToolOf(call) !== undefined };
  switch (preset?.id) {
    case 'gemini':
      return { ...reach, mayHaveMoved: false, ...fromGemini(call) };
    case 'codex':
      return { ...reach, ...fromCodex(call, diffPaths) };
    case 'opencode':
      // Its request leaves out the `workdir`, and can come before the update that has it.
      return {
        ...reach,
        mayHaveMoved: call.kind === 'execute',
        cwd: withWorkdir.safeParse(call.rawInput).data?.workdir ?? before?.cwd,
      };
    default:
      return reach;
  }
}
