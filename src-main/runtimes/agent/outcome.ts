import { excerpt } from '../../../src-shared/shortened.ts';
import type { AgentSession } from '../../store/shapes.ts';
import { passagesOf, type Reply, whyUnfinished } from '../reply.ts';
import { ownErrorIn } from './causes.ts';
import { AgentFault, faultFor, nameOf } from './faults.ts';
import type { Preset } from './presets.ts';

const WORDS_CHARS = 400;
const TITLE_CHARS = 120;
/** Where the context is not plainly to blame, it is given up after this many failed turns in a row. */
const MOST_FAILURES = 3;

/** A turn that the agent ended as if all were well. */
export interface EndedTurn {
  reply: Reply;
  /** The titles of the tool calls that it began and never ended. */
  unfinished: string[];
  attended: boolean;
  denied: boolean;
  /** It ran one of the agent's own commands. */
  isCommand: boolean;
}

/** Why the turn failed after all, if it did. */
export function faultIn(turn: EndedTurn, preset: Preset | undefined): AgentFault | undefined {
  const { reply, unfinished, attended, denied, isCommand } = turn;
  // The core fails such a turn for the denial, which is the cause of whatever else is missing.
  if (denied) return undefined;
  const name = nameOf(preset);
  const lastCall = reply.toolCalls?.at(-1);
  const lastWords = passagesOf(reply).at(-1);
  const ownError = lastWords && ownErrorIn(lastWords, lastCall !== undefined);
  if (ownError) return faultFor(preset, ownError.cause, lastWords);

  const why = attended ? undefined : whyUnfinished(reply);
  if (why !== undefined)
    return new AgentFault(`It could not finish: ${excerpt(why, WORDS_CHARS) || 'it gave no reason.'}`, 'job');
  if (unfinished[0] !== undefined) {
    return new AgentFault(
      `${name} ended its turn before “${excerpt(unfinished[0], TITLE_CHARS)}” had finished, so that was stopped. Ask it to wait for what it starts.`,
      'job',
    );
  }
  if (lastWords) return undefined;
  if (lastCall?.status === 'failed') {
    const failed = `“${excerpt(lastCall.title, TITLE_CHARS)}” failed`;
    const output = excerpt(lastCall.output ?? '', WORDS_CHARS);
    return new AgentFault(`${name} said nothing after ${failed}. ${output || 'Try again.'}`);
  }
  if (isCommand) return undefined;
  const fix = lastCall
    ? 'It had used tools, so part of the work may be done.'
    : 'Try again, or press Test in the bot’s settings.';
  return new AgentFault(`${name} ended its turn and said nothing. ${fix}`);
}

/**
 * What a turn says of its context. One that is given up stays stored until a new one has taken a prompt.
 * `justReopened`: this was the first prompt since it was reopened.
 */
export function sessionAfter(
  { failures = 0, ...session }: AgentSession,
  fault: Pick<AgentFault, 'kind'> | undefined,
  { justReopened, usedTools }: { justReopened: boolean; usedTools: boolean },
): AgentSession {
  const kind = fault?.kind;
  if (kind === undefined || kind === 'job') return session;
  if (kind === 'signed_out' || kind === 'usage_limit') return { ...session, failures };
  if (kind === 'context_full') return { ...session, givenUp: 'Its context was full.' };
  if (justReopened && (kind === 'gone' || (kind === 'other' && !usedTools)))
    return { ...session, givenUp: 'It failed as soon as its earlier context was reopened.' };
  return failures + 1 < MOST_FAILURES
    ? { ...session, failures: failures + 1 }
    : { ...session, givenUp: `It failed ${MOST_FAILURES} times in a row in its earlier context.` };
}
