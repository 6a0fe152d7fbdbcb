// What the jobs at resources hold of everything that is counted.
import type { Placed } from './ledger';
import type { Claim } from './rules';

interface Gauge {
  used: number;
  holders: Map<Placed, number>;
}

/** The latest moment at which a job gives its place up, as far as we can know. */
export function endOf({ spec, place }: Placed, now: number): number {
  if (place.leaving) return now;
  return Math.max(now, (place.startedAt ?? now) + (spec.timeSeconds ?? Infinity) * 1000);
}

export class Gauges {
  private readonly gauges = new Map<string, Gauge>();

  add(job: Placed): void {
    for (const { key, amount } of job.claims) {
      const gauge = this.gauges.get(key) ?? { used: 0, holders: new Map() };
      gauge.used += amount;
      gauge.holders.set(job, amount);
      this.gauges.set(key, gauge);
    }
  }

  remove(job: Placed): void {
    for (const { key, amount } of job.claims) {
      const gauge = this.gauges.get(key) as Gauge;
      gauge.used -= amount;
      gauge.holders.delete(job);
      if (!gauge.holders.size) this.gauges.delete(key);
    }
  }

  free({ key, capacity }: Claim): number {
    return capacity - (this.gauges.get(key)?.used ?? 0);
  }

  /** The first claim that cannot be met now. */
  shortOf(claims: Claim[]): Claim | undefined {
    return claims.find((claim) => this.free(claim) < claim.amount);
  }

  holdersOf({ key }: Claim): ReadonlyMap<Placed, number> {
    return this.gauges.get(key)?.holders ?? new Map();
  }

  /** When the claim can be met at the latest, if nothing new is started. Infinity behind a job that gives no time. */
  metAt(claim: Claim, now: number): number {
    let free = this.free(claim);
    if (free >= claim.amount) return now;
    const ends = Array.from(this.holdersOf(claim), ([job, amount]) => ({ at: endOf(job, now), amount }));
    for (const { at, amount } of ends.sort((a, b) => a.at - b.at || 0)) {
      free += amount;
      if (free >= claim.amount) return at;
    }
    return Infinity;
  }

  freeAt(claim: Claim, at: number, now: number): number {
    let free = this.free(claim);
    for (const [job, amount] of this.holdersOf(claim)) {
      const end = endOf(job, now);
      if (end <= at && end < Infinity) free += amount;
    }
    return free;
  }
}
