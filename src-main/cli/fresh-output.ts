import { LIMITS } from '../../src-shared/limits.ts';
import type { Message } from '../../src-shared/message.ts';

/** What a bot has written since its first `seen` characters. A middle that is no longer kept is marked. */
export function freshOutput(message: Pick<Message, 'output' | 'outputChars'>, seen: number): string {
  const { output, outputChars } = message;
  if (outputChars <= seen) return '';
  if (outputChars <= LIMITS.outputHeadChars + LIMITS.outputTailChars) return output.slice(seen);
  const tail = output.slice(-LIMITS.outputTailChars);
  const tailStart = outputChars - tail.length;
  if (seen >= tailStart) return tail.slice(seen - tailStart);
  const head = output.slice(seen, LIMITS.outputHeadChars);
  return `${head}\n[${tailStart - seen - head.length} characters left out]\n${tail}`;
}
