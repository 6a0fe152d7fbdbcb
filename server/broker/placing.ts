// One cycle's placing: each batch in its turn gets the places that it can have.
import { specAt } from './access';
import { bookingAgainst } from './bookings';
import type { Grid } from './grid';
import { claimsAt } from './holds';
import type { Batch, Entry } from './ledger';
import { isOpen, type Offer, offersFor } from './offers';
import type { Server } from './queueing/lines';
import type { Claim } from './queueing/types';
import type { Shape } from './shape';
import type { Target } from './target';
import type { Dispatch } from './types';

const DEFAULT_MAX_ARRAY_SIZE = 1000;
/** Requirements may read the clock, so a job that found no machine looks at all again after one to five times this. */
const STUCK_MILLISECONDS = 60_000;
/** The machines that are compared for a single job. */
const FEWEST_COMPARED = 4;
const MOST_AT_ONCE = 500;

export class Placing implements Server<Batch> {
  private readonly sent = new Map<Batch, Map<Target, string[]>>();
  private readonly done = new Set<Batch>();

  /** `isReady` keeps a job out of this cycle. */
  constructor(
    private readonly grid: Grid,
    private readonly isReady: (job: Entry) => boolean,
  ) {}

  run(): Dispatch[] {
    const { grid } = this;
    const { holds, catalogue, ledger, now } = grid;
    holds.renew(({ id }, target) => {
      // A change of the job or of the policy makes a new entry of it.
      const job = ledger.queued.get(id)?.entry;
      const match = job && catalogue.matchAt(grid.shapeOf(job), target, now);
      return match && isOpen(job, match, grid) && this.mayLeave(job) && !grid.endsTooSoon(job, target)
        ? job
        : undefined;
    }, now);
    for (const { job } of holds.all()) {
      const batch = ledger.queued.get(job.id)?.batch;
      if (batch) this.place(batch, 1);
    }
    grid.reopen();
    ledger.lines.serveInOrder(this, now);
    return [...this.sent].flatMap(([{ first }, byTarget]) =>
      [...byTarget].flatMap(([target, jobs]) => chunks(first, target, jobs)),
    );
  }

  private mayLeave(job: Entry): boolean {
    return !job.shape.refusal && !this.grid.isClosed(job.shape) && this.grid.turnsLeft(job) > 0;
  }

  private stuckSince({ stuck, id }: Shape): number | undefined {
    // Shapes expire at different times, so that no one cycle has to look at them all.
    return stuck && this.grid.now - stuck.at < STUCK_MILLISECONDS * (1 + (id % 64) / 16) ? stuck.clock : undefined;
  }

  serve(batch: Batch, most: number): boolean {
    if (!this.place(batch, most, this.usefulTo(batch.first, this.grid.shapeOf(batch.first)))) this.giveUp(batch);
    return true;
  }

  isHopeful(batch: Batch): boolean {
    const { grid } = this;
    const shape = batch.shape ?? grid.shapeOf(batch.first);
    if (shape.blockedIn === this || this.done.has(batch)) return false;
    const job = batch.first;
    if (!this.hasChance(job, shape)) shape.blockedIn = this;
    return shape.blockedIn !== this && this.mayLeave(job) && this.isReady(job);
  }

  /** Of a place, or of a reserved start. */
  private hasChance(job: Entry, shape: Shape): boolean {
    const { grid } = this;
    const { holds, vacancies, ledger, now } = grid;
    const short = ledger.gauges.shortOf(shape.claims);
    if (short ? !this.mayWaitFor(shape.claims) : holds.against(job, shape.claims, now)) return false;
    if (grid.catalogue.clusters.size && grid.clustersFor(shape).length) return true;
    if (vacancies.hasNews(this.stuckSince(shape), this.usefulTo(job, shape))) return true;
    if (!short) this.markStuck(shape);
    return false;
  }

  /** Whether all that is lacking is worth a reserved start. */
  private mayWaitFor(claims: Claim[]): boolean {
    const { holds, ledger } = this.grid;
    return claims.every((claim) => ledger.gauges.free(claim) >= claim.amount || holds.isWorthHolding(claim));
  }

  /** Tells, by numbers alone, the open machines where the job might get a place or a reserved start. */
  private usefulTo(job: Entry, shape: Shape): (target: Target) => boolean {
    const { grid } = this;
    const { holds, ledger } = grid;
    const mayHold = holds.hasPlaceFor(shape.claims);
    const mayStart = !ledger.gauges.shortOf(shape.claims);
    return (target) => {
      const isHoldable = mayHold && !holds.isHeld(target) && this.mayWaitFor(shape.machineClaims(target.login));
      if (!isHoldable && !(mayStart && grid.mayHaveRoom(job, target))) return false;
      const claims = shape.rules.claims(shape, target.login.resource.name);
      return !ledger.gauges.shortOf(claims) || (isHoldable && this.mayWaitFor(claims));
    };
  }

  private markStuck(shape: Shape): void {
    const { vacancies, now } = this.grid;
    const isRenewed = shape.stuck && this.stuckSince(shape) !== undefined;
    if (shape.stuck && isRenewed) shape.stuck.clock = vacancies.clock;
    else shape.stuck = { clock: vacancies.clock, at: now };
  }

  /** An array may be paused somewhere, or wait for room for a chunk, where a single job of its shape would go. */
  private giveUp(batch: Batch): void {
    if (batch.first.spec.array) this.done.add(batch);
    else this.grid.shapeOf(batch.first).blockedIn = this;
  }

  /** Whether any job was placed. */
  private place(batch: Batch, most: number, isOfUse?: (target: Target) => boolean): boolean {
    const { grid } = this;
    const job = grid.ledger.nextOf(batch);
    const shape = grid.shapeOf(job);
    const wanted = Math.min(batch.jobs.size, grid.turnsLeft(job), most);
    const since = this.stuckSince(shape);
    const offers = offersFor(job, grid, Math.max(FEWEST_COMPARED, Math.min(wanted, MOST_AT_ONCE)), { since, isOfUse });

    let placed = 0;
    for (const offer of offers) {
      // Free room is taken everywhere before the rest is left pending, in a later turn.
      if (!offer.barrier && (offer.startsNow || !placed)) placed += this.fill(batch, offer, wanted - placed);
      if (placed === wanted) break;
    }
    if (placed) return true;

    this.reserve(batch, offers);
    const { ledger, holds, experience, now } = grid;
    const isHeldBack = ledger.gauges.shortOf(shape.claims) ?? holds.against(job, shape.claims, now);
    const needsNews = offers.every(
      ({ target, barrier }) => target.login.hasQueue || (barrier && !['booking', 'other'].includes(barrier.kind)),
    );
    if (needsNews && !isHeldBack && !experience.hasFailures(job.submission)) this.markStuck(shape);
    return false;
  }

  private fill(batch: Batch, offer: Offer, most: number): number {
    const { grid } = this;
    const { target, startsNow } = offer;
    const byTarget = this.sent.get(batch) ?? new Map<Target, string[]>();
    const jobs = byTarget.get(target) ?? [];
    if (!startsNow && !jobs.length && this.isTooSmallAChunk(batch, target)) return 0;
    const before = jobs.length;
    for (const id of batch.jobs) {
      const job = grid.ledger.queued.get(id)?.entry as Entry;
      const isOver =
        jobs.length - before >= most || (startsNow && !grid.loadOf(target.login).startsNow(target, job.spec));
      if (isOver || grid.barrier(job, offer)) break;
      grid.place(job, target);
      jobs.push(id);
    }
    if (jobs.length) this.sent.set(batch, byTarget.set(target, jobs));
    return jobs.length - before;
  }

  /** While a cluster has work of ours pending, an array waits for room for a chunk rather than trickle in job by job. */
  private isTooSmallAChunk({ first: job, jobs }: Batch, { login }: Target): boolean {
    const { grid } = this;
    const load = grid.loadOf(login);
    if (!login.hasQueue || !load.pending) return false;
    const [window, used] = grid.isFlexible(job)
      ? [grid.allowance(login), load.pendingFlexible]
      : [grid.experience.ceiling(login, grid.now), load.live];
    return window - used < Math.min(jobs.size, grid.turnsLeft(job), window / 4);
  }

  /** Only a job that lacks something of which a smaller job could take a part needs a reserved start. */
  private reserve(batch: Batch, offers: Offer[]): void {
    const { holds, ledger, now } = this.grid;
    if (!holds.hasPlaceFor([]) || holds.all().some((hold) => batch.jobs.has(hold.job.id))) return;
    const job = ledger.nextOf(batch);
    const narrowest = { ...job, spec: { ...job.spec, cpus: 1 } };
    const targets = offers.flatMap(({ target, barrier }) => {
      if (barrier?.kind === 'booking') return bookingAgainst(narrowest, target, ledger, now) ? [] : [target];
      if (barrier?.kind !== 'room' && barrier?.kind !== 'limit') return [];
      const short = claimsAt(job, target).filter((claim) => ledger.gauges.free(claim) < claim.amount);
      return short.length && short.every((claim) => holds.isWorthHolding(claim)) ? [target] : [];
    });
    if (targets.length) holds.reserve(job, targets, now);
  }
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
