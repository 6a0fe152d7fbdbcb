// Which pending jobs should give up their place.
import { type Grid, isOpen, type OpenOffer } from './grid';
import { isPending, type Placed } from './ledger';
import type { Decisions } from './types';

/** A scheduler gets this long to start a job. It doubles with each move, so that no job is passed around for ever. */
const PATIENCE_MILLISECONDS = 10_000;
/** A place held for this long is given up on the word of one survey. */
const SHORT_WAIT_MILLISECONDS = 120_000;
const LONGEST_PROOF_MILLISECONDS = 600_000;

const waited = ({ place }: Placed, now: number): number => now - (place.acceptedAt ?? now);

export function isMovable(job: Placed, grid: Grid): boolean {
  const login = grid.catalogue.logins.get(job.place.login);
  return isPending(job) && !job.spec.resource && login?.state === 'ready' && login.hasQueue;
}

/** Called after the queue has been served, so that only room which nobody else wants is used. */
export function chooseMoves(pending: Placed[], grid: Grid): Decisions['moves'] {
  const moves: Decisions['moves'] = [];
  const stuckShapes = new Set<string>();
  // Those already on their way come first, since they will need the room. Then the places held for the shortest time.
  const inOrder = pending.toSorted(
    (a, b) => Number(!!b.place.leaving) - Number(!!a.place.leaving) || waited(a, grid.now) - waited(b, grid.now),
  );
  for (const job of inOrder) {
    const resource = grid.resourceOf(job);
    const { leaving, acceptedAt } = job.place;
    if (!leaving && acceptedAt !== undefined && grid.isPaused(job, resource)) {
      moves.push({ job: job.id, reason: `${resource} is paused for this array, whose jobs fail there at once` });
      continue;
    }
    const key = `${resource} ${job.shape}`;
    if (stuckShapes.has(key) || waited(job, grid.now) < PATIENCE_MILLISECONDS * 2 ** job.moves) continue;

    // The job is placed anew once it is withdrawn, so the best offer of all must be the one that draws it away.
    const [best] = grid.offers(job).filter(isOpen);
    if (best?.verdict !== 'now' || best.resource === resource || !isProven(best, job, grid)) {
      stuckShapes.add(key);
      continue;
    }
    grid.add({ ...job, place: { login: best.login.id, partition: best.target.partition.name } });
    if (!leaving) moves.push({ job: job.id, reason: `${best.resource} can start it now` });
  }
  return moves;
}

/** The longer a place has been held, the longer the other target must have been seen with room to spare. */
function isProven({ login, target }: OpenOffer, job: Placed, grid: Grid): boolean {
  if (!login.hasQueue) return true;
  if (grid.now - login.surveyedAt > 3 * login.intervalMilliseconds) return false;
  const held = waited(job, grid.now) - SHORT_WAIT_MILLISECONDS;
  return held <= 0 || grid.experience.idleMilliseconds(target) >= Math.min(held / 10, LONGEST_PROOF_MILLISECONDS);
}
