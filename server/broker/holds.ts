// Reserved starts. A job that smaller ones could overtake for ever gets one, and they may then only backfill.
import type { JobSpec } from '../model/job';
import { bookingAgainst } from './bookings';
import { endOf } from './gauges';
import type { Batch, Entry, Ledger } from './ledger';
import type { Claim } from './rules';
import { cpusKey } from './shape';
import { siteOf, type Target } from './target';

const MOST_HOLDS = 16;

export interface Hold {
  /** For its first job. */
  batch: Batch;
  job: string;
  target: Target;
  /** Infinity behind a job that gives no time. */
  startAt: number;
  /** By the key of each claim: what is left over at that start. */
  spare: Map<string, number>;
  /** That of the target's own cpus. */
  cpusKey: string;
}

/** Each counted thing has one holder at most, who keeps the hold until it is placed. */
export class Holds {
  private holds: Hold[] = [];
  private readonly byKey = new Map<string, Hold>();

  private readonly byTarget = new Map<Target, Hold>();

  /** `onRelease` is told of a target that other jobs may now be able to use. */
  constructor(
    private readonly ledger: Ledger,
    private readonly onRelease: (target: Target) => void,
  ) {}

  /** Oldest first. */
  all(): readonly Hold[] {
    return this.holds;
  }

  /** Whether waiting for this claim is worth a hold: some of it is free, which only a smaller job could use. */
  isWorthHolding(claim: Claim): boolean {
    return this.holds.length < MOST_HOLDS && !this.byKey.has(claim.key) && this.ledger.gauges.free(claim) > 0;
  }

  /** Whether a job with these claims could be given a hold. */
  hasPlaceFor(claims: Claim[]): boolean {
    return this.holds.length < MOST_HOLDS && !claims.some(({ key }) => this.byKey.has(key));
  }

  isHeld(target: Target): boolean {
    return this.byTarget.has(target);
  }

  leavesCpus(spec: JobSpec, target: Target, now: number): boolean {
    const hold = this.byTarget.get(target);
    return !hold || !outlasts({ spec }, hold, now) || spec.cpus <= (hold.spare.get(hold.cpusKey) ?? Infinity);
  }

  /** Takes the target where the job can start soonest. */
  reserve(batch: Batch, targets: Target[], now: number): void {
    const [best] = targets
      .flatMap((target) => this.plan(batch, target, now) ?? [])
      .sort((a, b) => a.startAt - b.startAt || 0);
    if (best?.spare.size) this.add(best);
  }

  /** Works every hold out again, since jobs have ended. A holder that can start now keeps its hold until it does. */
  renew(isValid: (job: Entry, target: Target) => boolean, now: number): void {
    for (const { job, target } of this.holds) {
      this.release(job);
      // A change of the job or of the policy puts it in a new batch.
      const queued = this.ledger.queued.get(job);
      const renewed = queued && isValid(queued.entry, target) && this.plan(queued.batch, target, now);
      if (renewed) this.add(renewed);
    }
  }

  release(job: string): void {
    const hold = this.holds.find((each) => each.job === job);
    if (!hold) return;
    this.holds = this.holds.filter((each) => each !== hold);
    for (const key of hold.spare.keys()) this.byKey.delete(key);
    if (this.byTarget.get(hold.target) === hold) this.byTarget.delete(hold.target);
    this.onRelease(hold.target);
  }

  /** The hold that this job would delay if it were started now. */
  against(job: Entry, claims: Claim[], now: number): Hold | undefined {
    for (const { key, amount } of claims) {
      const hold = this.byKey.get(key);
      if (!hold || !outlasts(job.shape, hold, now) || hold.job === job.id) continue;
      if (amount > (hold.spare.get(key) ?? 0)) return hold;
      const { batch, target, startAt: start } = hold;
      const isThere = key === hold.cpusKey;
      if (isThere && bookingAgainst(this.ledger.nextOf(batch), target, this.ledger, now, { start, beside: job }))
        return hold;
    }
    return undefined;
  }

  /** For a job that is being placed. */
  charge(job: Entry, target: Target, now: number): void {
    if (!this.holds.length) return;
    this.release(job.id);
    for (const { key, amount } of claimsAt(job, target)) {
      const hold = this.byKey.get(key);
      if (hold && outlasts(job, hold, now)) hold.spare.set(key, (hold.spare.get(key) ?? 0) - amount);
    }
  }

  /** A start is promised only with all that the job needs. Without one, it keeps others only from what it lacks. */
  private plan(batch: Batch, target: Target, now: number): Hold | undefined {
    const { gauges } = this.ledger;
    const job = this.ledger.nextOf(batch);
    const claims = claimsAt(job, target);
    const short = claims.filter((claim) => gauges.free(claim) < claim.amount);
    const startAt = this.unbooked(job, target, Math.max(now, ...short.map((claim) => gauges.metAt(claim, now))), now);
    if (startAt === undefined) return undefined;
    const kept = startAt < Infinity ? claims : short;
    if (kept.some(({ key }) => this.byKey.has(key))) return undefined;
    const spare = new Map(kept.map((claim) => [claim.key, gauges.freeAt(claim, startAt, now) - claim.amount]));
    return { batch, job: job.id, target, startAt, spare, cpusKey: cpusKey(target.login) };
  }

  /** The first start from `earliest` on at which enough jobs have ended to leave others' reservations their cpus. */
  private unbooked(job: Entry, target: Target, earliest: number, now: number): number | undefined {
    const { ledger } = this;
    if (earliest === Infinity) return bookingAgainst(job, target, ledger, now) ? undefined : earliest;
    if (bookingAgainst(job, target, ledger, now, { isAlone: true })) return undefined;
    const isFree = (start: number): boolean => !bookingAgainst(job, target, ledger, now, { start });
    if (isFree(earliest)) return earliest;
    // At a cluster we do not know when jobs will end.
    if (target.login.hasQueue) return undefined;
    const ends = new Set(Array.from(ledger.at(siteOf(target.login)), (other) => endOf(other, now)));
    return [...ends]
      .filter((end) => end > earliest && end < Infinity)
      .sort((a, b) => a - b)
      .find(isFree);
  }

  private add(hold: Hold): void {
    this.holds = [...this.holds, hold];
    if (hold.spare.has(hold.cpusKey)) this.byTarget.set(hold.target, hold);
    for (const key of hold.spare.keys()) this.byKey.set(key, hold);
  }
}

export function claimsAt({ shape }: Entry, { login }: Target): Claim[] {
  return [...shape.claimsAt(login), ...shape.machineClaims(login)];
}

function outlasts({ spec }: Pick<Entry, 'spec'>, { startAt }: Hold, now: number): boolean {
  return !spec.timeSeconds || now + spec.timeSeconds * 1000 > startAt;
}
