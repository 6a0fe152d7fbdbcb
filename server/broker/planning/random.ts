export type Random = () => number;

/** Marsaglia's xorshift32: numbers between 0 and 1, the same on every run. */
export function seeded(seed: number): Random {
  const state = Int32Array.of(seed);
  return () => {
    let bits = state[0] ?? 0;
    bits ^= bits << 13;
    bits ^= bits >>> 17;
    bits ^= bits << 5;
    state[0] = bits;
    return (bits >>> 0) / 2 ** 32;
  };
}

export function pick<Item>(items: readonly Item[], random: Random): Item {
  return items[Math.floor(random() * items.length)] as Item;
}
