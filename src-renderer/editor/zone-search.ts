import type { Result } from '../../src-shared/protocol.ts';
import { cityOf, formatOffset } from '../time/format.ts';

export type Zone = Result<'zones.list'>['zones'][number];

/** More than this is quicker to narrow by typing than to scroll through. */
const SHOWN_ZONES = 60;

function fold(text: string): string {
  return text
    .normalize('NFKD')
    .replaceAll(/\p{M}/gu, '')
    .replaceAll('_', ' ')
    .replace('−', '-')
    .trim()
    .toLowerCase();
}

/** By city, region or offset. For a whole name it gives that zone, and then those nearest in time. */
export function searchZones(zones: Zone[], typed: string): Zone[] {
  const chosen = zones.find(({ name }) => name === typed);
  const query = fold(typed);
  const rank = (zone: Zone): number => {
    if (chosen) return zone === chosen ? -1 : Math.abs(zone.offsetMinutes - chosen.offsetMinutes);
    if (fold(cityOf(zone.name)).startsWith(query)) return 0;
    return fold(`${zone.name} ${formatOffset(zone.offsetMinutes)}`).includes(query) ? 1 : Infinity;
  };
  return zones
    .map((zone) => ({ zone, rank: rank(zone) }))
    .filter((each) => each.rank < Infinity)
    .sort((a, b) => a.rank - b.rank)
    .slice(0, SHOWN_ZONES)
    .map(({ zone }) => zone);
}
