import type { Bridge, WindowEvents } from '../../src-shared/bridge.ts';
import type { Reply } from '../../src-shared/errors.ts';
import { METHODS, type MethodName, type ParsedParams, type Result } from '../../src-shared/protocol.ts';

type Answers = {
  [Name in MethodName]?: (params: ParsedParams<Name>) => Reply<Result<Name>> | Promise<Reply<Result<Name>>>;
};

/** Stands in for `window.routines`. Parameters are checked by the real table; the test gives the answers. */
export function fakeProtocol(answers: Answers) {
  const events = new EventTarget();
  const bridge: Bridge = {
    async call(name, params) {
      const parsed = METHODS[name].params.safeParse(params);
      if (!parsed.success) {
        const { message, path } = parsed.error.issues[0]!;
        return { error: { code: 'invalid_params', message, field: path.join('.') } };
      }
      const answer = answers[name];
      if (!answer) throw new Error(`The test gave no answer for ${name}.`);
      return answer(parsed.data as never) as any;
    },
    on(name, listener) {
      const hear = (event: Event) => listener((event as CustomEvent).detail);
      events.addEventListener(name, hear);
      return () => events.removeEventListener(name, hear);
    },
  };
  Object.assign(window, { routines: bridge });
  return {
    notify<Name extends keyof WindowEvents>(name: Name, detail: WindowEvents[Name]) {
      events.dispatchEvent(new CustomEvent(name, { detail }));
    },
  };
}
