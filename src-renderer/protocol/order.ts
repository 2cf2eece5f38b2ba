const collator = new Intl.Collator(undefined, { numeric: true, sensitivity: 'base' });

export function byName(a: { name: string }, b: { name: string }): number {
  return collator.compare(a.name, b.name);
}

/** Instants are parsed because one with a fraction does not sort as text beside one without. Ids break ties. */
export function oldestFirst<Key extends string>(
  key: Key,
): (a: Record<Key | 'id', string>, b: Record<Key | 'id', string>) => number {
  return (a, b) => Date.parse(a[key]) - Date.parse(b[key]) || (a.id < b.id ? -1 : 1);
}

export function newestFirst<Key extends string>(key: Key): ReturnType<typeof oldestFirst<Key>> {
  const order = oldestFirst(key);
  return (a, b) => order(b, a);
}
