// Ruin and recreate under simulated annealing: clear a few neighbouring stays, fill the room in a shuffled order of
// worth, and keep the result unless it is much worse.

import { sum } from '../../model/lists';
import { pick, type Random } from '../planning/random';
import { type Board, type Lane, type Stay, scoreOf } from './board';

const LONGEST_CUT = 8;
const SECOND_CUT_CHANCE = 0.9;
const FORCING_CHANCE = 0.3;
/** Temperatures, as shares of a typical request's value. */
const HOT = 0.08;
const COLD = 0.01;
/** Work is counted in stays looked at, which follows the time taken closely but is the same on every machine. */
const COST = { step: 200, ranking: 40, arranging: 3, call: 15 };

type Arrangement = Map<Lane, readonly Stay[]>;

function restore(arrangement: Arrangement): void {
  for (const [lane, stays] of arrangement) lane.arrange(stays);
}

class Search {
  work = 0;
  score: number;
  private readonly before: Arrangement = new Map();
  private removed: Stay[] = [];

  constructor(
    board: Board,
    private readonly random: Random,
  ) {
    this.score = scoreOf(board);
  }

  private willChange(lane: Lane): void {
    if (!this.before.has(lane)) this.before.set(lane, lane.booked);
    this.work += COST.arranging * lane.booked.length + COST.call;
  }

  private remove(lane: Lane, stays: readonly Stay[]): void {
    this.willChange(lane);
    lane.remove(stays);
    this.removed.push(...stays);
    this.score -= sum(stays, ({ entry }) => entry.value);
  }

  private book(stay: Stay): void {
    const { entry, lane } = stay;
    if (entry.booked || stay.length > lane.room) return;
    this.work += lane.booked.length + COST.call;
    const gaps = lane.gapsFor(stay);
    if (gaps.length === 0) return;
    this.willChange(lane);
    lane.insert(stay, pick(gaps, this.random));
    this.score += entry.value;
  }

  /** Clears a few stays in a row somewhere in the stay's opening, and at least enough to make room for it. */
  private cut({ lane, first, last, length }: Stay): void {
    const { booked } = lane;
    const slot = first + this.random() * (last - first);
    const at = booked.findLastIndex(({ earliest }) => earliest <= slot);
    const count = 1 + Math.floor(this.random() * LONGEST_CUT);
    const from = Math.max(0, at - Math.floor(this.random() * count));
    let to = from + count;
    while ((booked[to]?.latest ?? Infinity) < Math.max(first, booked[from]?.earliest ?? 0) + length) to++;
    this.remove(lane, booked.slice(from, to));
  }

  /** Books what fits, roughly the most value for its time first. */
  fill(groups: readonly (readonly Stay[])[]): void {
    const noise = this.random();
    const ranked: { stay: Stay; rank: number }[] = [];
    for (const stays of groups) {
      this.work += stays.length;
      for (const stay of stays) {
        if (stay.entry.booked || stay.length > stay.lane.room) continue;
        ranked.push({ stay, rank: (stay.entry.value / stay.length) * (1 + noise * this.random()) });
      }
    }
    this.work += COST.ranking * ranked.length;
    for (const { stay } of ranked.sort((a, b) => b.rank - a.rank)) this.book(stay);
  }

  /** Rebuilds the plan around a stay, and undoes that if it loses more than `tolerance`. */
  step(chosen: Stay, tolerance: number): void {
    const { random, before, score } = this;
    before.clear();
    this.removed = [];
    this.work += COST.step;

    const { booked } = chosen.entry;
    if (booked) this.remove(booked.lane, [booked]);
    this.cut(chosen);
    if (this.removed.length > 0 && random() < SECOND_CUT_CHANCE)
      this.cut(pick(pick(this.removed, random).entry.stays, random));
    if (random() < FORCING_CHANCE) this.book(chosen);
    const elsewhere = this.removed.map(({ entry }) => entry.stays.filter(({ lane }) => !before.has(lane)));
    this.fill([...[...before.keys()].map(({ stays }) => stays), ...elsewhere]);

    if (this.score >= score - tolerance) return;
    restore(before);
    this.score = score;
  }
}

/** Improves the plan on the board, and leaves there the best that it finds. */
export function search(board: Board, work: number, random: Random): void {
  const { entries, lanes } = board;
  const typicalValue = sum(entries, ({ value }) => value) / entries.length;
  const snapshot = (): Arrangement => new Map(lanes.map((lane) => [lane, lane.booked]));
  const someWait = (): boolean => entries.some(({ booked }) => !booked);
  const state = new Search(board, random);
  state.fill(lanes.map(({ stays }) => stays));
  let best = { score: state.score, arrangement: snapshot(), improvable: someWait() };
  while (state.work < work && best.improvable) {
    const temperature = typicalValue * HOT * (COLD / HOT) ** (state.work / work);
    state.step(pick(pick(entries, random).stays, random), -temperature * Math.log(random()));
    if (state.score > best.score) best = { score: state.score, arrangement: snapshot(), improvable: someWait() };
  }
  restore(best.arrangement);
}
