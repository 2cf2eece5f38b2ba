import type { KeyboardEvent } from 'react';

const ALONG: Record<string, number> = { ArrowDown: 1, ArrowUp: -1 };
const ACROSS: Record<string, number> = { ArrowRight: 1, ArrowLeft: -1 };

function chipsIn(table: HTMLTableElement, column: number): HTMLElement[] {
  return [...table.querySelectorAll<HTMLElement>(`tr > :nth-child(${column + 1}) .chip`)];
}

function rowOf(chip: Element): number {
  return chip.closest('tr')?.rowIndex ?? 0;
}

function neighbour(chip: HTMLElement, key: string): HTMLElement | undefined {
  const table = chip.closest('table');
  const column = chip.closest('td')?.cellIndex;
  const across = ACROSS[key];
  if (!table || column === undefined || !across) {
    const list =
      table && column
        ? chipsIn(table, column)
        : [...document.querySelectorAll<HTMLElement>('.popover .chip')];
    return list[list.indexOf(chip) + (ALONG[key] ?? 0)];
  }
  const distance = (other: HTMLElement): number =>
    Math.abs(rowOf(other) - rowOf(chip)) * table.offsetHeight +
    Math.abs(other.getBoundingClientRect().top - chip.getBoundingClientRect().top);
  for (let next = column + across; next >= 1 && next <= 7; next += across) {
    const [nearest] = chipsIn(table, next).sort((a, b) => distance(a) - distance(b));
    if (nearest) return nearest;
  }
  return undefined;
}

/** Up and Down go through a day. Left and Right go to what is nearest in time on the next day that has anything. */
export function moveBetweenChips(event: KeyboardEvent<HTMLElement>): void {
  if (!(event.key in ALONG || event.key in ACROSS) || event.altKey) return;
  event.preventDefault();
  neighbour(event.currentTarget, event.key)?.focus();
}
