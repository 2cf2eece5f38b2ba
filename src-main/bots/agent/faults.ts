import type { RequestError } from '@agentclientprotocol/sdk';
import { excerpt } from '../../../src-shared/shortened.ts';
import type { TurnResult } from '../runtimes/runtime.ts';
import type { Preset } from './presets.ts';

const CAUSE_CHARS = 400;
const AUTH_REQUIRED = -32_000;
const SIGNED_OUT =
  /\b401\b|unauthori[sz]ed|authenticat|api[ _-]?key|not (logged|signed) in|\/login|no provider/i;
const OVER_QUOTA = /\b429\b|rate.?limit|usage limit|quota|credit balance/i;
const CONTEXT_FULL = /prompt is too long|context (window|length)/i;

/** A failure whose message gives the cause and the fix. */
export class AgentFault extends Error {
  /** `gone`: its program could not be started, or ended. */
  readonly kind: 'gone' | 'signed_out' | 'other';

  constructor(message: string, kind: AgentFault['kind'] = 'other') {
    super(message);
    this.kind = kind;
  }

  /** Until the prompt is sent nothing has been done, so a program that is gone is worth another try. */
  toResult(prompted: boolean): TurnResult {
    const { kind, message: detail } = this;
    if (kind !== 'gone') return { status: 'failed', reason: 'error', detail };
    return prompted
      ? { status: 'failed', reason: 'process_ended', detail }
      : { status: 'not_started', detail };
  }
}

export function nameOf(preset: Preset | undefined): string {
  return preset?.name ?? 'The agent';
}

/** For an error of the agent or its model, of which there is only a text and perhaps a code. */
export function modelFault(preset: Preset | undefined, text: string, code?: number): AgentFault {
  const name = nameOf(preset);
  const said = `It said: ${excerpt(text, CAUSE_CHARS) || 'nothing more.'}`;
  const cause = `${code} ${text}`;
  if (code === AUTH_REQUIRED || SIGNED_OUT.test(cause)) {
    const fix = preset?.signIn ?? 'Run it in a terminal and sign in, or check its API key.';
    return new AgentFault(`${name} is not signed in. ${fix} ${said}`, 'signed_out');
  }
  if (OVER_QUOTA.test(cause))
    return new AgentFault(`${name} has reached a usage limit. Try later, or run it less often. ${said}`);
  if (CONTEXT_FULL.test(cause))
    return new AgentFault(`${name} has a full context. Start it afresh, and lower its context size. ${said}`);
  return new AgentFault(`${name} reported an error. Try again, or press Test in the bot’s settings. ${said}`);
}

export function requestFault(preset: Preset | undefined, { message, data, code }: RequestError): AgentFault {
  const more = JSON.stringify(data ?? {});
  return modelFault(preset, more === '{}' ? message : `${message} ${more}`, code);
}

const CUT_SHORT: Record<string, string> = {
  refusal: 'refused this request. Reword it, or choose another model.',
  max_tokens: 'reached its limit of tokens before it had finished. Ask for less at a time.',
  max_turn_requests: 'reached its limit of steps before it had finished. Split the request.',
  cancelled: 'gave up the turn, though nobody stopped it. Try again.',
};

export function stopFault(preset: Preset | undefined, reason: string): AgentFault {
  const why = CUT_SHORT[reason] ?? `ended its turn for an unknown reason (${reason}). Try again.`;
  return new AgentFault(`${nameOf(preset)} ${why}`);
}
