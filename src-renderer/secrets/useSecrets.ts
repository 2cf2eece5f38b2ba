import type { Reply } from '../../src-shared/errors.ts';
import type { Result } from '../../src-shared/protocol.ts';
import { useChanges } from '../protocol/useChanges.ts';
import { useReply } from '../protocol/useReply.ts';

const CHANGES = ['secret.changed'] as const;

/** Nothing announces that the keychain was unlocked, so a higher `round` asks again. */
export function useSecrets(round = 0): Reply<Result<'secrets.list'>> | undefined {
  return useReply('secrets.list', {}, useChanges(CHANGES) + round);
}
