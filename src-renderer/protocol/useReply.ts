import { useLayoutEffect, useState } from 'react';
import type { Reply } from '../../src-shared/errors.ts';
import type { MethodName, Params, Result } from '../../src-shared/protocol.ts';
import { call } from './call.ts';

/** By method and parameters, until the first component that wants it has been drawn. */
const askedAhead = new Map<string, Reply<object> | undefined>();

/** Lets a first screen be drawn once, whole. Its component still asks for itself. */
export function askAhead<Name extends MethodName>(name: Name, params: Params<Name>): void {
  const key = name + JSON.stringify(params);
  askedAhead.set(key, undefined);
  void call(name, params).then((reply) => askedAhead.has(key) && askedAhead.set(key, reply));
}

/**
 * Asks again whenever the parameters or `epoch` change, and not at all while the parameters are null.
 * The last reply stays while the next is on its way, and one that has been overtaken is dropped.
 */
export function useReply<Name extends MethodName>(
  name: Name,
  params: Params<Name> | null,
  epoch: number | string = 0,
): Reply<Result<Name>> | undefined {
  const asked = JSON.stringify(params);
  const [reply, setReply] = useState(askedAhead.get(name + asked) as Reply<Result<Name>> | undefined);
  // Before the paint, so that the core answers meanwhile.
  useLayoutEffect(() => {
    const wanted: Params<Name> | null = JSON.parse(asked);
    askedAhead.delete(name + asked);
    let overtaken = false;
    if (wanted) void call(name, wanted).then((answer) => overtaken || setReply(answer));
    return () => {
      overtaken = true;
    };
  }, [name, asked, epoch]);
  return reply;
}
