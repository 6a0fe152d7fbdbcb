export function sum<Item>(items: readonly Item[], amount: (item: Item) => number | undefined): number {
  return items.reduce((total, item) => total + (amount(item) ?? 0), 0);
}

/** Zero for no items. Spreading a long list into Math.max would overflow the stack. */
export function largest<Item>(items: readonly Item[], amount: (item: Item) => number): number {
  return items.reduce((most, item) => Math.max(most, amount(item)), 0);
}

/** The texts that are not empty, false or absent. */
export function present(...texts: (string | false | 0 | undefined)[]): string[] {
  return texts.filter((text): text is string => Boolean(text));
}

/** Map.groupBy, which Node 20 lacks. */
export function groupBy<Item, Key>(items: Iterable<Item>, keyOf: (item: Item) => Key): Map<Key, Item[]> {
  const groups = new Map<Key, Item[]>();
  for (const item of items) {
    const key = keyOf(item);
    const group = groups.get(key);
    if (group) group.push(item);
    else groups.set(key, [item]);
  }
  return groups;
}

export const isMapping = (value: unknown): value is Record<string, unknown> =>
  typeof value === 'object' && value !== null && !Array.isArray(value);
