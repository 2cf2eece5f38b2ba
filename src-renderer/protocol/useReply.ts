import { useLayoutEffect, useState } from 'react';
import type { Reply } from '../../src-shared/errors.ts';
import type { MethodName, Params, Result } from '../../src-shared/protocol.ts';
import { call } from './call.ts';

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
  const [reply, setReply] = useState<Reply<Result<Name>>>();
  // Before the paint, so that the core answers meanwhile.
  useLayoutEffect(() => {
    const wanted: Params<Name> | null = JSON.parse(asked);
    let overtaken = false;
    if (wanted) void call(name, wanted).then((answer) => overtaken || setReply(answer));
    return () => {
      overtaken = true;
    };
  }, [name, asked, epoch]);
  return reply;
}
