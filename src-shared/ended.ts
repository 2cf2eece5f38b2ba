/** Runs, messages and fired actions all end by gaining an end time. */
export function hasEnded<Item extends object>(item: Item): item is Extract<Item, { endedAt: string }> {
  return 'endedAt' in item && item.endedAt !== undefined;
}

export function isOpen<Item extends object>(item: Item): item is Exclude<Item, { endedAt: string }> {
  return !hasEnded(item);
}
