// What the jobs at resources hold of everything that is counted.
import type { Claim, Holder } from './types';

export interface Holding<Job> {
  job: Job;
  amount: number;
  /** Of its time limit. */
  end: number;
}

interface Gauge<Job> {
  used: number;
  /** Earliest end first. */
  started: Holding<Job>[];
  /** Their ends move with the clock. */
  unstarted: Map<Job, number>;
}

/** The latest moment at which a job gives its place up, as far as we can know. */
export function endOf({ spec, place }: Holder, now: number): number {
  if (place.leaving) return now;
  return Math.max(now, (place.startedAt ?? now) + (spec.timeSeconds ?? Infinity) * 1000);
}

/** The index after the last holding that ends by then. */
function indexAfter(holdings: Holding<unknown>[], end: number): number {
  let low = 0;
  for (let high = holdings.length; low < high; ) {
    const middle = (low + high) >>> 1;
    if ((holdings[middle] as Holding<unknown>).end <= end) low = middle + 1;
    else high = middle;
  }
  return low;
}

export class Gauges<Job extends Holder> {
  private readonly gauges = new Map<string, Gauge<Job>>();

  add(job: Job): void {
    for (const { key, amount } of job.claims) {
      let gauge = this.gauges.get(key);
      if (!gauge) {
        gauge = { used: 0, started: [], unstarted: new Map() };
        this.gauges.set(key, gauge);
      }
      gauge.used += amount;
      const end = endOf(job, -Infinity);
      if (job.place.startedAt === undefined) gauge.unstarted.set(job, amount);
      else gauge.started.splice(indexAfter(gauge.started, end), 0, { job, amount, end });
    }
  }

  remove(job: Job): void {
    for (const { key, amount } of job.claims) {
      const gauge = this.gauges.get(key) as Gauge<Job>;
      const { started, unstarted } = gauge;
      gauge.used -= amount;
      if (job.place.startedAt === undefined) unstarted.delete(job);
      else {
        let at = indexAfter(started, endOf(job, -Infinity)) - 1;
        while ((started[at] as Holding<Job>).job !== job) at--;
        started.splice(at, 1);
      }
      if (!started.length && !unstarted.size) this.gauges.delete(key);
    }
  }

  free({ key, capacity }: Claim): number {
    return capacity - (this.gauges.get(key)?.used ?? 0);
  }

  /** The first claim that cannot be met now. */
  shortOf(claims: Claim[]): Claim | undefined {
    return claims.find((claim) => this.free(claim) < claim.amount);
  }

  /** Earliest end first. */
  holdings({ key }: Claim, now: number): readonly Holding<Job>[] {
    const gauge = this.gauges.get(key);
    if (!gauge?.unstarted.size) return gauge?.started ?? [];
    const unstarted = Array.from(gauge.unstarted, ([job, amount]) => ({ job, amount, end: endOf(job, now) }));
    return [...gauge.started, ...unstarted].sort((a, b) => a.end - b.end || 0);
  }

  /** When the claim can be met at the latest, if nothing new is started. Infinity behind a job that gives no time. */
  metAt(claim: Claim, now: number): number {
    let free = this.free(claim);
    if (free >= claim.amount) return now;
    for (const { end, amount } of this.holdings(claim, now)) {
      free += amount;
      if (free >= claim.amount) return Math.max(now, end);
    }
    return Infinity;
  }

  freeAt(claim: Claim, at: number, now: number): number {
    let free = this.free(claim);
    for (const { end, amount } of this.holdings(claim, now)) {
      if (end > at || end === Infinity) break;
      free += amount;
    }
    return free;
  }
}
