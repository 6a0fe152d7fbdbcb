// Which running jobs should make way for one of higher POSIX priority.
import { bookingAgainst } from './bookings';
import type { Grid } from './grid';
import { claimsAt } from './holds';
import type { Entry, Placed } from './ledger';
import { isOpen } from './offers';
import type { Target } from './target';
import type { Decisions } from './types';

const MACHINES_TRIED = 64;

const priorityOf = ({ spec }: Entry): number => spec.priority ?? 0;

/** For one waiting job in a cycle. It is given a reserved start, so that nothing else takes the room. */
export function choosePreemptions(grid: Grid): Decisions['preemptions'] {
  const { catalogue, ledger, holds, now } = grid;
  let lowest = Infinity;
  for (const job of ledger.preemptible) lowest = Math.min(lowest, priorityOf(job));
  if (lowest === Infinity) return [];
  const isUrgent = (job: Entry): boolean =>
    priorityOf(job) > lowest &&
    job.ordering !== 'fifo' &&
    !grid.isClosed(job.shape) &&
    grid.turnsLeft(job) > 0 &&
    grid.choices(job.shape) > 0;
  const urgent = ledger.lines
    .heads(({ first }) => isUrgent(first))
    .sort((a, b) => priorityOf(b.first) - priorityOf(a.first));

  for (const batch of urgent) {
    const job = batch.first;
    const shape = grid.shapeOf(job);
    const matches = [
      ...catalogue.clusterMatches(shape, now),
      ...catalogue.machineMatches(shape, now, MACHINES_TRIED, ({ fits }) => fits),
    ];
    const [best] = matches
      .filter((match) => isOpen(job, match, grid) && !grid.endsTooSoon(job, match.target))
      .filter(({ target }) => !bookingAgainst(job, target, ledger, now))
      .flatMap(({ target }) => {
        const victims = victimsFor(job, target, grid);
        return victims?.length ? [{ target, victims, fresh: victims.filter(({ place }) => !place.leaving) }] : [];
      })
      .sort((a, b) => a.fresh.length - b.fresh.length);
    const [id = ''] = batch.jobs;
    if (!best) continue;
    const isLower = (other: Entry): boolean => priorityOf(other) < priorityOf(job);
    const delayed = holds.against({ ...job, id }, claimsAt(job, best.target), now);
    if (delayed && !isLower(delayed.job)) continue;
    for (const hold of [delayed?.job.id, id]) holds.release(hold ?? '');
    holds.reserve(ledger.nextOf(batch), [best.target], now, true);
    return best.fresh.map((victim) => ({ job: victim.id, reason: `job ${id} has a higher priority` }));
  }
  return [];
}

/** Those that are already leaving, then the lowest priority, then the least work lost. Undefined if all are too few. */
function victimsFor(job: Entry, target: Target, { ledger: { gauges }, now }: Grid): Placed[] | undefined {
  const victims = new Set<Placed>();
  for (const claim of claimsAt(job, target)) {
    const holders = new Map(gauges.holdings(claim, now).map(({ job: holder, amount }) => [holder, amount]));
    let free = gauges.free(claim);
    for (const victim of victims) free += holders.get(victim) ?? 0;
    if (free >= claim.amount) continue;
    const candidates = [...holders.keys()]
      .filter(
        (other) =>
          other.place.leaving ||
          (other.preemptible && other.place.startedAt !== undefined && priorityOf(other) < priorityOf(job)),
      )
      .filter((other) => !victims.has(other))
      .sort(
        (a, b) =>
          Number(!!b.place.leaving) - Number(!!a.place.leaving) ||
          priorityOf(a) - priorityOf(b) ||
          (b.place.startedAt ?? 0) - (a.place.startedAt ?? 0),
      );
    for (const candidate of candidates) {
      if (free >= claim.amount) break;
      victims.add(candidate);
      free += holders.get(candidate) ?? 0;
    }
    if (free < claim.amount) return undefined;
  }
  return [...victims];
}
