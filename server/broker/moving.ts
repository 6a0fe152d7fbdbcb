// Which pending jobs should give up their place.
import { bookingAgainst, describeBooking } from './bookings';
import type { Grid } from './grid';
import type { Placed } from './ledger';
import { type Offer, offersFor } from './offers';
import { siteOf } from './target';
import type { Decisions } from './types';

/** A scheduler gets this long to start a job. It doubles with each move, so that no job is passed around for ever. */
const PATIENCE_MILLISECONDS = 10_000;
/** A place held for this long is given up on the word of one survey. */
const SHORT_WAIT_MILLISECONDS = 120_000;
const LONGEST_PROOF_MILLISECONDS = 600_000;

const waited = ({ place }: Placed, now: number): number => now - (place.acceptedAt ?? now);

/** Called after the queue has been served, so that only room which nobody else wants is used. */
export function chooseMoves(grid: Grid): Decisions['moves'] {
  const { catalogue, ledger, now } = grid;
  const moves: Decisions['moves'] = [];
  const stuck = new Set<string>();
  const charged = new Set<string>();
  // Those already on their way come first, since they will need the room. Then the places held for the shortest time.
  const pending = [...ledger.pending]
    .filter(({ place }) => place.acceptedAt !== undefined && catalogue.logins.get(place.login)?.state === 'ready')
    .sort((a, b) => Number(!!b.place.leaving) - Number(!!a.place.leaving) || waited(a, now) - waited(b, now));
  for (const job of pending) {
    const reason = job.place.leaving ? undefined : mustLeave(job, grid);
    if (reason) moves.push({ job: job.id, reason });
    if (reason || grid.shapeOf(job).spec.resource || waited(job, now) < PATIENCE_MILLISECONDS * 2 ** job.moves)
      continue;
    const key = `${job.site} ${job.shape.id}`;
    if (stuck.has(key)) continue;

    // The job is placed anew once it is withdrawn, so the best offer of all must be the one that draws it away.
    ledger.gauges.remove(job);
    const [best] = offersFor(job, grid, 1);
    ledger.gauges.add(job);
    if (!best?.startsNow || siteOf(best.target.login) === job.site || !isProven(best, job, grid)) {
      stuck.add(key);
      continue;
    }
    grid.charge(job, best.target);
    charged.add(siteOf(best.target.login));
    if (!job.place.leaving) moves.push({ job: job.id, reason: `${best.target.login.resource.name} can start it now` });
  }
  for (const site of charged) grid.touch(site);
  return moves;
}

function mustLeave(job: Placed, grid: Grid): string | undefined {
  if (grid.isPaused(job, job.site)) return `${job.site} is paused for this array, whose jobs fail there at once`;
  const target = grid.catalogue
    .targetsOf(job.place.login)
    .find(({ partition }) => partition.name === job.place.partition);
  const booking = target && bookingAgainst(job, target, grid.ledger, grid.now);
  return booking && describeBooking(booking, job);
}

/** The longer a place has been held, the longer the other target must have been seen with room to spare. */
function isProven({ target }: Offer, job: Placed, grid: Grid): boolean {
  const { hasQueue, surveyedAt, intervalMilliseconds } = target.login;
  if (!hasQueue) return true;
  if (grid.now - surveyedAt > 3 * intervalMilliseconds) return false;
  const held = waited(job, grid.now) - SHORT_WAIT_MILLISECONDS;
  return held <= 0 || grid.experience.idleMilliseconds(target) >= Math.min(held / 10, LONGEST_PROOF_MILLISECONDS);
}
