import { decodeTime, isValid, monotonicFactory, type ULIDFactory } from 'ulid';
import type { Clock } from '../host/clock.ts';

export type IdPrefix = 'bot' | 'rtn' | 'run' | 'msg' | 'evt' | 'fir' | 'ntc' | 'ask' | 'grt';
export type NewId = (prefix: IdPrefix) => string;

/** Ids give lists their order, so each sorts after all of `earlier`, even when the clock has been set back. */
export function idMaker(clock: Clock, earlier: string[]): NewId {
  let ulid: ULIDFactory | undefined;
  const latest = earlier
    .map((id) => id.slice(id.indexOf('_') + 1).toUpperCase())
    .sort()
    .findLast((id) => id < '8' && isValid(id));
  const floor = latest === undefined ? 0 : decodeTime(latest);
  return (prefix) =>
    `${prefix}_${(ulid ??= monotonicFactory())(Math.max(Math.floor(clock.now()), floor + 1)).toLowerCase()}`;
}
