import type { ReactNode } from 'react';
import { isError, type Reply } from '../../src-shared/errors.ts';
import { Callout, Loading } from '../design/states.tsx';

interface Props<Result> {
  reply: Reply<Result> | undefined;
  children: (result: Result) => ReactNode;
}

export function WhenAnswered<Result extends object>({ reply, children }: Props<Result>): ReactNode {
  if (!reply) return <Loading />;
  if (!isError(reply)) return children(reply);
  return (
    <Callout tone="bad" role="alert">
      {reply.error.message}
    </Callout>
  );
}
