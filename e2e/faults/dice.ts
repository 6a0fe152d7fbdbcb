import { pick, type Random, seeded } from '../../server/broker/planning/random';

/** Every chance in a simulation comes from here. */
export class Dice {
  private readonly random: Random;

  constructor(seed: number) {
    // Neighbouring seeds would otherwise begin alike.
    this.random = seeded(Math.imul(seed, 0x9e3779b1) | 1);
    for (let turn = 0; turn < 8; turn++) this.random();
  }

  chance(probability: number): boolean {
    return this.random() < probability;
  }

  /** A whole number below the limit. */
  below(limit: number): number {
    return Math.floor(this.random() * limit);
  }

  /** Milliseconds, up to this many seconds. Short times are the more common, since races lie there. */
  upTo(seconds: number): number {
    return Math.floor(this.random() ** 2 * seconds * 1000);
  }

  pick<const Item>(items: readonly Item[]): Item {
    return pick(items, this.random);
  }
}
