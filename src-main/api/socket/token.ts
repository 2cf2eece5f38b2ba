import { timingSafeEqual } from 'node:crypto';
import type { BadRequest, Request } from './request.ts';

/** Whether this is `{"type":"auth","token":…}` with the right token. */
export function givesToken(request: Request | BadRequest, token: string): boolean {
  if ('error' in request || request.type !== 'auth' || typeof request.params.token !== 'string') return false;
  const given = Buffer.from(request.params.token);
  const expected = Buffer.from(token);
  return given.length === expected.length && timingSafeEqual(given, expected);
}
