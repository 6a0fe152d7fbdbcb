import { sum } from '../../model/lists';
import { seeded } from '../planning/random';
import { type Board, boardOf, type Entry, type Stay, scoreOf } from './board';
import { around, type Opening, openingsOf } from './openings';
import { bookByPrices } from './prices';
import { search } from './search';
import type { NightBooking, NightPlan, NightProblem, NightRequest } from './types';

const SEED = 0x2545f491;

/** About a second of searching for a few hundred requests, and four for 2,000 or more. */
function workFor(requests: number): number {
  return Math.min(requests ** 2 * 5e4, Math.max(1.6e8, Math.min(requests, 2000) * 2.6e5));
}

/** Gives the request the earliest start that displaces nothing, at an idle telescope if there is one, for good. */
function fixEarliest(entry: Entry): void {
  entry.booked?.lane.remove([entry.booked]);
  const busy = ({ opening }: Stay): number => Number(opening.telescope.interruptible ?? false);
  const [choice] = entry.stays
    .flatMap((stay) =>
      stay.lane
        .gapsFor(stay)
        .slice(0, 1)
        .map((gap) => ({ stay, gap })),
    )
    .sort((a, b) => a.gap.start - b.gap.start || busy(a.stay) - busy(b.stay));
  if (!choice) return;
  const { stay, gap } = choice;
  stay.lane.insert({ ...stay, first: gap.start, last: gap.start }, gap);
}

function inTurn(requests: readonly NightRequest[], openings: readonly Opening[]): Board {
  const board = boardOf(requests, openings);
  board.entries.forEach(fixEarliest);
  return board;
}

/** If all fit in order of priority, nothing could be better, and the most important go first. */
function bestBoard(requests: readonly NightRequest[], openings: readonly Opening[]): Board {
  const plain = inTurn(requests, openings);
  if (plain.entries.every(({ booked }) => booked)) return plain;

  const board = boardOf(requests, openings);
  const work = workFor(board.entries.length);
  bookByPrices(board, work);
  search(board, work, seeded(SEED));
  // Clouds may come, so nothing waits longer than it must.
  board.entries.filter(({ booked }) => booked).forEach(fixEarliest);
  board.entries.filter(({ booked }) => !booked).forEach(fixEarliest);
  return scoreOf(board) > scoreOf(plain) ? board : plain;
}

const bookedOn = ({ lanes }: Board): Stay[] => lanes.flatMap(({ booked }) => booked);

function leftBy(board: Board, openings: Opening[]): Opening[] {
  return bookedOn(board).reduce((left, { opening: { telescope }, earliest, length }) => {
    const taken = { first: earliest, last: earliest + length - 1 };
    return left.flatMap((opening) => (opening.telescope === telescope ? around(opening, taken) : opening));
  }, openings);
}

/** Places the requests for the greatest sum of priority times minutes. The same problem gives the same plan. */
export function planNights(problem: NightProblem): NightPlan {
  const openings = openingsOf(problem);
  const requests = problem.requests.toSorted((a, b) => b.priority - a.priority);
  const urgent = bestBoard(
    requests.filter(({ urgent }) => urgent),
    openings,
  );
  const others = bestBoard(
    requests.filter(({ urgent }) => !urgent),
    leftBy(urgent, openings),
  );

  const timeOf = (slot: number): number => problem.start + slot * problem.slotSeconds * 1000;
  const bookings = [urgent, others].flatMap(bookedOn).map(
    ({ opening: { request, telescope }, earliest, length }): NightBooking => ({
      request: request.id,
      telescope: telescope.id,
      start: timeOf(earliest),
      end: timeOf(earliest + length),
      interrupts: timeOf(earliest) < (telescope.busyUntil ?? -Infinity),
    }),
  );
  const booked = new Set(bookings.map(({ request }) => request));
  const observable = new Set(openings.map(({ request }) => request.id));
  const unbooked = problem.requests.map(({ id }) => id).filter((id) => !booked.has(id));
  return {
    bookings: bookings.sort((a, b) => a.start - b.start),
    score: sum([urgent, others], scoreOf),
    crowdedOut: unbooked.filter((id) => observable.has(id)),
    unobservable: unbooked.filter((id) => !observable.has(id)),
  };
}
