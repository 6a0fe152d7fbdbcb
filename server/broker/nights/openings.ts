import { type Moments, momentsAt, type Sky, type Stretch, visibility } from '../../sky';
import { conditionsAt, edgesIn, lackOf, slotsAt, windowsOf } from './needs';
import type { NightProblem, NightRequest, NightTelescope } from './types';

/** A request may start at a telescope in any slot from `first` to `last`, and then takes `length` slots. */
export interface Opening extends Stretch {
  request: NightRequest;
  telescope: NightTelescope;
  length: number;
}

function remembering({ seconds, sky }: Moments): Moments {
  const skies: (Sky | undefined)[] = [];
  return { seconds, sky: (moment) => (skies[moment] ??= sky(moment)) };
}

function freeFrom(request: NightRequest, telescope: NightTelescope): number {
  const { busyUntil = -Infinity, closedUntil = -Infinity, interruptible } = telescope;
  return Math.max(
    request.urgent && interruptible ? -Infinity : busyUntil,
    request.light === 'shut' ? -Infinity : closedUntil,
  );
}

function openingsAt(problem: NightProblem, telescope: NightTelescope): Opening[] {
  const moments = remembering(momentsAt(telescope.site, problem.start, problem.slotSeconds));
  const slotAt = (time: number): number => (time - problem.start) / 1000 / problem.slotSeconds;
  const promised = (telescope.promised ?? []).map(({ start, end }) => ({
    first: Math.floor(slotAt(start)),
    last: Math.ceil(slotAt(end)) - 1,
  }));
  return problem.requests.flatMap((request) => {
    if (lackOf(request, telescope)) return [];
    const length = slotsAt(request, telescope, problem.slotSeconds);
    const conditions = conditionsAt(request, telescope, problem.moonAlwaysCounts);
    const from = Math.max(problem.start, freeFrom(request, telescope));
    const openings = windowsOf(request)
      .map(({ start, end }) => ({ start: Math.max(start, from), end: Math.min(end, problem.end) }))
      .flatMap((span) => visibility(conditions, moments, edgesIn(span, problem.start, problem.slotSeconds)).clear)
      .filter(({ first, last }) => last - first >= length)
      .map(({ first, last }) => ({ request, telescope, first, last: last - length, length }));
    const free = promised.reduce((left, taken) => left.flatMap((opening) => around(opening, taken)), openings);
    return free.length && !request.urgent ? free : openings;
  });
}

/** Every start that keeps the rules at each slot edge of the stay. */
export function openingsOf(problem: NightProblem): Opening[] {
  return problem.telescopes.flatMap((telescope) => openingsAt(problem, telescope));
}

/** What is left of an opening once the slots from `first` to `last` are taken. */
export function around(opening: Opening, taken: Stretch): Opening[] {
  return [
    { ...opening, last: Math.min(opening.last, taken.first - opening.length) },
    { ...opening, first: Math.max(opening.first, taken.last + 1) },
  ].filter(({ first, last }) => first <= last);
}
