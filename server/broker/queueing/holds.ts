// Reserved starts. A job that smaller ones could overtake for ever gets one, and they may then only backfill.
import type { Tally } from './tally';
import type { Claim, Contender, Holder } from './types';

const MOST_HOLDS = 16;

export interface Hold<Job, Target> {
  job: Job;
  target: Target;
  /** When the jobs in its way will have reached their time limits. Infinity behind one that gives no time. */
  startAt: number;
  /** The latest start, which never moves back. Absent while the hold is only for this cycle. */
  promisedAt: number | undefined;
  stakes: Stake<Job, Target>[];
}

/** A hold's part in one counted thing. */
export interface Stake<Job, Target> {
  hold: Hold<Job, Target>;
  key: string;
  /** What is left over at the start. */
  spare: number;
}

/** Each counted thing has one holder at most. A holder with a promise keeps its hold until it is placed. */
export abstract class Holds<Job extends Contender, Target> {
  private holds: Hold<Job, Target>[] = [];
  protected readonly stakes: Map<string, Stake<Job, Target>> = new Map();

  constructor(
    private readonly tally: Pick<Tally<Holder>, 'balance'> & {
      gauges: Pick<Tally<Holder>['gauges'], 'free' | 'metAt' | 'freeAt'>;
    },
  ) {}

  abstract claimsAt(job: Job, target: Target): Claim[];

  /** Oldest first. */
  all(): readonly Hold<Job, Target>[] {
    return this.holds;
  }

  /** Whether waiting for this claim is worth a hold: some of it is free, which only a smaller job could use. */
  isWorthHolding(claim: Claim): boolean {
    return this.holds.length < MOST_HOLDS && !this.stakes.has(claim.key) && this.tally.gauges.free(claim) > 0;
  }

  /** Whether a job with these claims could be given a hold. */
  hasPlaceFor(claims: Claim[]): boolean {
    return this.holds.length < MOST_HOLDS && !claims.some(({ key }) => this.stakes.has(key));
  }

  /** Takes the target where the job can start soonest. */
  reserve(job: Job, targets: Target[], now: number, isFirm = false): void {
    let best: Hold<Job, Target> | undefined;
    for (const target of targets) {
      const hold = this.plan(job, target, now, isFirm ? -Infinity : undefined);
      if (hold && (!best || hold.startAt < best.startAt)) best = hold;
    }
    if (best?.stakes.length) this.add(best);
  }

  /**
   * Works every promised hold out again, since jobs have ended, and drops the others. A holder that can start now keeps
   * its hold until it does. `current` gives the job as it now is, unless it has lost its right to the hold.
   */
  renew(current: (job: Job, target: Target) => Job | undefined, now: number): void {
    for (const hold of this.holds) {
      this.drop(hold);
      const job = hold.promisedAt === undefined ? undefined : current(hold.job, hold.target);
      const renewed = job && this.plan(job, hold.target, now, hold.promisedAt);
      if (renewed) this.add(renewed);
    }
  }

  release(id: string): void {
    const hold = this.holds.find(({ job }) => job.id === id);
    if (hold) this.drop(hold);
  }

  /** The hold that this job would delay if it were started now. */
  against(job: Job, claims: Claim[], now: number): Hold<Job, Target> | undefined {
    for (const { key, amount } of claims) {
      const stake = this.stakes.get(key);
      if (!stake || !outlasts(job, stake.hold, now) || stake.hold.job.id === job.id) continue;
      if (amount > stake.spare || this.clashes(stake, job, now)) return stake.hold;
    }
    return undefined;
  }

  /** For a job that is being placed. */
  charge(job: Job, target: Target, now: number): void {
    if (!this.holds.length) return;
    this.release(job.id);
    for (const { key, amount } of this.claimsAt(job, target)) {
      const stake = this.stakes.get(key);
      if (stake && outlasts(job, stake.hold, now)) stake.spare -= amount;
    }
  }

  /** The first start from `earliest` on that nothing else forbids. */
  protected firstStart(_job: Job, _target: Target, earliest: number, _now: number): number | undefined {
    return earliest;
  }

  protected mayHaveSlack(_target: Target, _now: number): boolean {
    return true;
  }

  /** Whether a job that fits beside the holder would delay it all the same. */
  protected clashes(_stake: Stake<Job, Target>, _job: Job, _now: number): boolean {
    return false;
  }

  protected add(hold: Hold<Job, Target>): void {
    this.holds = [...this.holds, hold];
    for (const stake of hold.stakes) this.stakes.set(stake.key, stake);
  }

  protected drop(hold: Hold<Job, Target>): void {
    this.holds = this.holds.filter((each) => each !== hold);
    for (const { key } of hold.stakes) this.stakes.delete(key);
  }

  /** A start is promised only with all that the job needs. Without one, it keeps others only from what it lacks. */
  private plan(job: Job, target: Target, now: number, promised: number | undefined): Hold<Job, Target> | undefined {
    const { gauges } = this.tally;
    const claims = this.claimsAt(job, target);
    let earliest = now;
    for (const claim of claims) earliest = Math.max(earliest, gauges.metAt(claim, now));
    const startAt = this.firstStart(job, target, earliest, now);
    if (startAt === undefined) return undefined;
    const hold: Hold<Job, Target> = {
      job,
      target,
      startAt,
      promisedAt: this.mayHaveSlack(target, now) ? this.promise(job, startAt, promised) : startAt,
      stakes: [],
    };
    for (const claim of claims) {
      if (startAt === Infinity && gauges.free(claim) >= claim.amount) continue;
      if (this.stakes.has(claim.key)) return undefined;
      hold.stakes.push({ hold, key: claim.key, spare: gauges.freeAt(claim, startAt, now) - claim.amount });
    }
    return hold;
  }

  private promise(job: Job, startAt: number, earlier: number | undefined): number | undefined {
    const slack = this.tally.balance.slackFor(job);
    if (slack === Infinity && earlier === undefined) return undefined;
    return Math.max(startAt, Math.min(earlier ?? Infinity, startAt + slack));
  }
}

/** A job may go first if it may well end before the holder can start, and is sure to end before it was promised to. */
export function outlasts(
  { spec, kind }: Pick<Contender, 'spec' | 'kind'>,
  { startAt, promisedAt = Infinity }: Hold<unknown, unknown>,
  now: number,
): boolean {
  if (!spec.timeSeconds) return true;
  const latest = now + spec.timeSeconds * 1000;
  return latest > startAt && (latest > promisedAt || now + kind.hopedSeconds * 1000 > startAt);
}
