// A first plan, by Lagrangian relaxation. Each request is given a price in place of the rule that it runs once, which
// leaves each lane an easy choice of its own. Prices rise where several want a request and fall where none does.
// Once they have settled, the lanes book their choices one stay at a time, and the prices adjust in between.

import { sum } from '../../model/lists';
import type { Board, Entry, Lane, Stay } from './board';

/** How far a price moves in the first and in the last round, as shares of the request's value. */
const FIRST_STEP = 0.03;
const LAST_STEP = 0.003;
/** Rounds before the first booking. With fewer than the least, prices would be no guide. */
const ROUNDS = { least: 40, most: 300 };
/** Rounds between bookings, as a share of those before the first. */
const BETWEEN_BOOKINGS = 0.05;

interface Price {
  entry: Entry;
  /** The value less the price. */
  profit: number;
  uses: number;
}

interface Offer {
  stay: Stay;
  price: Price;
  length: number;
}

/** Slots count from the lane's start. */
class Market {
  private readonly startingAt: Offer[][];
  /** The greatest profit to be made from each slot on, and the stay that it starts with there. */
  private readonly ahead: Float64Array;
  private readonly choices: (Offer | undefined)[];
  private free = 0;

  constructor(
    private readonly lane: Lane,
    prices: Map<Entry, Price>,
  ) {
    this.startingAt = Array.from({ length: lane.end - lane.start }, () => []);
    this.choices = this.startingAt.map(() => undefined);
    this.ahead = new Float64Array(lane.end - lane.start + 1);
    for (const stay of lane.stays) {
      const offer = { stay, price: prices.get(stay.entry) as Price, length: stay.length };
      for (let slot = stay.first; slot <= stay.last; slot++) this.startingAt[slot - lane.start]?.push(offer);
    }
  }

  get open(): boolean {
    return this.free < this.choices.length;
  }

  /** Finds the most profitable stays, counts their uses and returns the number of starts looked at. */
  choose(): number {
    const { ahead, startingAt, choices } = this;
    let work = 0;
    for (let slot = startingAt.length - 1; slot >= this.free; slot--) {
      let best = ahead[slot + 1] as number;
      let choice: Offer | undefined;
      const offers = startingAt[slot] as Offer[];
      work += offers.length + 1;
      for (const offer of offers) {
        const profit = offer.price.profit + (ahead[slot + offer.length] as number);
        if (profit < best) continue;
        best = profit;
        choice = offer;
      }
      ahead[slot] = best;
      choices[slot] = choice;
    }
    for (let slot = this.free; slot < choices.length; slot += choices[slot]?.length ?? 1) {
      const choice = choices[slot];
      if (choice) choice.price.uses++;
    }
    return work;
  }

  /** Books the first stay of the last choice, unless another lane has just taken its request. */
  bookNext(): void {
    while (this.open && !this.choices[this.free]) this.free++;
    const choice = this.choices[this.free];
    if (!choice || choice.stay.entry.booked) return;
    this.lane.arrange([...this.lane.booked, choice.stay]);
    choice.price.profit = -Infinity;
    this.free += choice.length;
  }
}

/** Books on an empty board until it is full or `work`, in starts looked at, is used up. */
export function bookByPrices({ entries, lanes }: Board, work: number): void {
  const starts = sum(lanes, ({ stays, start, end }) => end - start + sum(stays, ({ first, last }) => last - first + 1));
  const rounds = Math.min(ROUNDS.most, work / starts / 2.5);
  if (rounds < ROUNDS.least) return;

  const prices = new Map(entries.map((entry) => [entry, { entry, profit: entry.value / 2, uses: 0 }]));
  const markets = lanes.map((lane) => new Market(lane, prices));
  let left = work;
  const adjust = (step: number): void => {
    left -= entries.length + sum(markets, (market) => market.choose());
    for (const price of prices.values()) {
      const { value, booked } = price.entry;
      if (!booked) price.profit = Math.max(0, Math.min(value, price.profit - step * value * (price.uses - 1)));
      price.uses = 0;
    }
  };
  for (let round = 0; round < rounds; round++) adjust(FIRST_STEP * (LAST_STEP / FIRST_STEP) ** (round / rounds));
  while (left > 0 && markets.some(({ open }) => open)) {
    for (const market of markets) market.bookNext();
    for (let round = 0; round < rounds * BETWEEN_BOOKINGS; round++) adjust(LAST_STEP);
  }
}
