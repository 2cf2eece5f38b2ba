/** Reads the zone files of RFC 9636, version 2 and later. */
import { dayOf, range, yearOf } from '../calendar.ts';
import type { OffsetChange, ZoneRules } from '../zone.ts';
import { parseFooterRule } from './footer-rule.ts';
import type { FooterRule } from './footer-rule.ts';

const HEADER_BYTES = 44;
const TYPE_BYTES = 6;

interface Block {
  transitions: number;
  types: number;
  leapSeconds: number;
  start: number;
  end: number;
}

function blockAt(file: Buffer, header: number, timeBytes: number): Block | undefined {
  const start = header + HEADER_BYTES;
  if (start > file.length || file.toString('latin1', header, header + 4) !== 'TZif') return undefined;
  const count = (index: number): number => file.readUInt32BE(header + 20 + index * 4);
  const [leapSeconds, transitions, types] = [count(2), count(3), count(4)];
  const flagsAndNames = count(0) + count(1) + count(5);
  const size =
    transitions * (timeBytes + 1) + types * TYPE_BYTES + leapSeconds * (timeBytes + 4) + flagsAndNames;
  return { transitions, types, leapSeconds, start, end: start + size };
}

/** Undefined for a file that is damaged, too old to have a footer, or counts leap seconds (which our instants do not). */
export function parseTzif(file: Buffer): ZoneRules | undefined {
  const legacy = blockAt(file, 0, 4);
  const block = legacy && blockAt(file, legacy.end, 8);
  if (!block || block.types === 0 || block.leapSeconds > 0) return undefined;
  const footer = /^\n(.*)\n/.exec(file.subarray(block.end).toString('latin1'))?.[1];
  const rule = footer === undefined ? undefined : parseFooterRule(footer);
  if (!rule) return undefined;

  const typeIndexes = block.start + block.transitions * 8;
  const offsetOfType = (type: number): number =>
    file.readInt32BE(typeIndexes + block.transitions + type * TYPE_BYTES) * 1000;
  const listed = [];
  for (let index = 0; index < block.transitions; index++) {
    const type = file.readUInt8(typeIndexes + index);
    if (type >= block.types) return undefined;
    listed.push({
      at: Number(file.readBigInt64BE(block.start + index * 8)) * 1000,
      offset: offsetOfType(type),
    });
  }
  return rulesOf(offsetOfType(0), listed, rule);
}

export function rulesOf(firstOffset: number, listed: OffsetChange[], rule: FooterRule): ZoneRules {
  const listEnds = listed.at(-1)?.at ?? -Infinity;
  return (from, to) => {
    const ruled = range(yearOf(dayOf(from)) - 1, yearOf(dayOf(to)) + 1)
      .flatMap(rule)
      .filter((change) => change.at > listEnds)
      .sort((a, b) => a.at - b.at);
    const all = [...listed, ...ruled];
    const offset = all.findLast((change) => change.at <= from)?.offset ?? firstOffset;
    const changes: OffsetChange[] = [];
    for (const [index, change] of all.entries()) {
      // All-year summer time is written as an end and a start at the same instant, and some entries only rename.
      if (change.at <= from || change.at > to || all[index + 1]?.at === change.at) continue;
      if (change.offset !== (changes.at(-1)?.offset ?? offset)) changes.push(change);
    }
    return { offset, changes };
  };
}
