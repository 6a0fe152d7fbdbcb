// Orders the queue, and gives each batch the places that it can have.
import { specAt } from './access';
import { type Grid, isOpen, type OpenOffer } from './grid';
import type { Batch, Entry } from './ledger';
import type { Target } from './target';
import type { Dispatch } from './types';

/** After this wait, smaller jobs no longer overtake a job on a machine that has no queue of its own. */
const OVERTAKING_MILLISECONDS = 300_000;
const DEFAULT_MAX_ARRAY_SIZE = 1000;

/** The user with the fewest jobs at resources goes first, and each user's jobs in the order of submission. */
export function order(batches: Iterable<Batch>, grid: Grid): Batch[] {
  return [...batches].sort(
    ({ first: a }, { first: b }) => grid.liveOf(a.ownerId) - grid.liveOf(b.ownerId) || a.submission - b.submission,
  );
}

export function place(batches: Batch[], grid: Grid): Dispatch[] {
  const dispatches: Dispatch[] = [];
  const fullShapes = new Set<string>();
  const reserved = new Set<Target>();
  for (const batch of batches) {
    const job = batch.first;
    if (fullShapes.has(job.shape)) continue;
    const sent = placeBatch(batch, grid, reserved);
    for (const [target, jobs] of sent) dispatches.push(...chunks(job, target, jobs));
    if (sent.size || grid.arrayRoom(job) <= 0) continue;

    if (!job.spec.array) fullShapes.add(job.shape);
    if (grid.now - job.queuedAt < OVERTAKING_MILLISECONDS) continue;
    for (const { login, target } of grid.offers(job).filter(isOpen)) {
      if (!login.hasQueue && !grid.loadOf(login).startsNow(target, job.spec)) reserved.add(target);
    }
  }
  return dispatches;
}

function placeBatch({ first: job, jobs }: Batch, grid: Grid, reserved: Set<Target>): Map<Target, string[]> {
  const sent = new Map<Target, string[]>();
  const ids = jobs.values();
  let left = Math.min(jobs.size, grid.arrayRoom(job));

  const fill = ({ login, target, verdict }: OpenOffer): void => {
    const load = grid.loadOf(login);
    if (verdict === 'later' && !sent.has(target) && isTooSmallAChunk(job, target, left, grid)) return;
    while (left > 0 && !grid.barrier(job, target) && (verdict === 'later' || load.startsNow(target, job.spec))) {
      const id = ids.next().value as string;
      grid.add({ ...job, id, place: { login: login.id, partition: target.partition.name } });
      const group = sent.get(target) ?? [];
      group.push(id);
      sent.set(target, group);
      left--;
    }
  };
  // The first round takes the free room everywhere, and the second leaves the rest pending where it may.
  for (let round = 0; round < 2 && left > 0; round++) {
    for (const offer of grid.offers(job).filter(isOpen)) {
      const isOvertaken = round === 0 && offer.verdict === 'later' && sent.size > 0;
      if (!reserved.has(offer.target) && !isOvertaken) fill(offer);
    }
    if (!sent.size) break;
  }
  return sent;
}

/** While a site has work of ours pending, an array waits for room for a chunk rather than trickle in job by job. */
function isTooSmallAChunk(job: Entry, { login }: Target, wanted: number, grid: Grid): boolean {
  const load = grid.loadOf(login);
  const [window, used] = grid.isFlexible(job)
    ? [grid.allowance(login), load.pendingFlexible]
    : [grid.experience.ceiling(login, grid.now), load.live];
  return load.pending > 0 && window - used < Math.min(wanted, window / 4);
}

function chunks({ spec }: Entry, { login, partition }: Target, jobs: string[]): Dispatch[] {
  const size = login.settings.maxArraySize ?? DEFAULT_MAX_ARRAY_SIZE;
  return Array.from({ length: Math.ceil(jobs.length / size) }, (_, at) => ({
    login,
    partition: partition.name,
    spec: specAt(login, spec),
    jobs: jobs.slice(at * size, (at + 1) * size),
  }));
}
