import { messageOf, Refusal, type Reply } from '../../src-shared/errors.ts';
import { type MethodName, METHODS } from '../../src-shared/protocol.ts';
import { requireInScope } from './bot-scope.ts';
import type { Caller } from './api.ts';
import { agentHandlers } from './handlers/agents.ts';
import { appHandlers } from './handlers/app.ts';
import { botHandlers } from './handlers/bots.ts';
import { deferredHandlers } from './handlers/deferred.ts';
import { doctorHandlers } from './handlers/doctor.ts';
import type { Applied, Desk, Handler } from './handlers/handler.ts';
import { overviewHandlers } from './handlers/overview.ts';
import { routineHandlers } from './handlers/routines.ts';
import { transferHandlers } from './handlers/transfer.ts';
import { parseParams, requireMethod } from '../../src-shared/parse-params.ts';

const HANDLERS: { [Name in MethodName]: Handler<Name> } = {
  ...routineHandlers,
  ...botHandlers,
  ...deferredHandlers,
  ...appHandlers,
  ...agentHandlers,
  ...overviewHandlers,
  ...transferHandlers,
  ...doctorHandlers,
};

/** The compiler has matched each handler to its table entry above, but cannot follow a name that is known only now. */
function handle<Outcome>(desk: Desk, name: MethodName, params: unknown, caller: Caller): Outcome {
  const handler = HANDLERS[name] as (desk: Desk, params: unknown, caller: Caller) => Outcome;
  const parsed = parseParams(METHODS[name].params, params);
  if (caller.botId !== undefined) requireInScope(desk, caller.botId, name, parsed);
  return handler(desk, parsed, caller);
}

/** Inside a commit: applies a method that changes something. */
export function apply(desk: Desk, method: string, params: unknown, caller: Caller): Applied<object> {
  return handle(desk, requireMethod(method), params, caller);
}

/** Any request can carry `bot_token`, and is then that bot's. */
function identify(desk: Desk, given: unknown, door: Caller): { params: unknown; caller: Caller } {
  if (typeof given !== 'object' || given === null || !('bot_token' in given))
    return { params: given, caller: door };
  const { bot_token, ...params } = given;
  return { params, caller: { ...door, botId: desk.botTokens.botIdOf(bot_token) } };
}

/** The one way in, for every door. */
export async function dispatch(
  desk: Desk,
  method: string,
  given: unknown,
  door: Caller,
): Promise<Reply<object>> {
  try {
    const { params, caller } = identify(desk, given, door);
    const name = requireMethod(method);
    if (METHODS[name].kind === 'read') return await handle<Promise<object>>(desk, name, params, caller);
    const { effect, reply } = await desk.commits.request(() => apply(desk, name, params, caller));
    if (effect) await effect();
    return reply();
  } catch (error) {
    if (error instanceof Refusal) return { error: error.toJSON() };
    desk.log.error(`${method} failed`, error);
    return {
      error: {
        code: 'internal',
        message: `${method} failed unexpectedly (${messageOf(error)}). The log in the data folder has more.`,
      },
    };
  }
}
