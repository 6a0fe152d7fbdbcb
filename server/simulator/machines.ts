// Sites whose processors the scheduler hands out itself.
import { fitOf } from '../broker/queueing/fit';
import { Holds } from '../broker/queueing/holds';
import type { Claim } from '../broker/queueing/types';
import { type Job, type OnStart, Scheduler } from './scheduler';
import type { PolicyName } from './types';

class SiteHolds extends Holds<Job, number> {
  constructor(private readonly machines: Machines) {
    super(machines);
  }

  claimsAt({ spec }: Job, site: number): Claim[] {
    return this.machines.claimsAt(site, spec.cpus);
  }
}

export class Machines extends Scheduler {
  mostFree = 0;
  private readonly free: number[];
  private readonly holds = new SiteHolds(this);
  private readonly claims: Claim[][][];

  constructor(
    sizes: number[],
    policy: PolicyName,
    private readonly onStart: OnStart,
  ) {
    super(sizes, policy);
    this.free = [...sizes];
    this.claims = sizes.map(() => []);
    this.mostFree = Math.max(...sizes);
  }

  claimsAt(site: number, amount: number): Claim[] {
    const known = this.claims[site] as Claim[][];
    known[amount] ??= [{ key: `${site}`, amount, capacity: this.sizes[site] as number, label: () => 'its processors' }];
    return known[amount];
  }

  cycle(now: number): void {
    if (this.lines.isEmpty || !this.mostFree) return;
    this.now = now;
    this.advance(now);
    this.holds.renew(stillQueued, now);
    for (const { job } of this.holds.all()) this.start(job);
    this.lines.serveInOrder(this, now);
  }

  runningAt(site: number): Job[] {
    return this.gauges.holdings(this.claimsAt(site, 1)[0] as Claim, this.now).map(({ job }) => job);
  }

  override reserved(): Job[] {
    return this.holds.all().flatMap(({ job, promisedAt }) => (promisedAt !== undefined && job.line ? job : []));
  }

  override end(job: Job, now: number): void {
    super.end(job, now);
    this.take(job.site, -job.spec.cpus);
  }

  isHopeful(job: Job): boolean {
    if (this.policy === 'fcfs' || (this.holds.all().length < this.sizes.length && this.mayHold(job))) return true;
    return job.spec.cpus <= this.mostFree && this.siteFor(job) >= 0;
  }

  serve(job: Job): boolean {
    if (this.start(job)) return this.mostFree > 0;
    if (this.policy === 'fcfs') return false;
    const sites = this.sizes.flatMap((_, site) => (this.isWorthHolding(job, site) ? site : []));
    this.holds.reserve(job, sites, this.now);
    return true;
  }

  private mayHold(job: Job): boolean {
    if (this.holds.all().some((hold) => hold.job === job)) return false;
    return this.sizes.some((_, site) => this.isWorthHolding(job, site));
  }

  private isWorthHolding({ spec: { cpus } }: Job, site: number): boolean {
    return cpus <= (this.sizes[site] as number) && this.holds.isWorthHolding(this.claimsAt(site, cpus)[0] as Claim);
  }

  private siteFor(job: Job): number {
    const { cpus } = job.spec;
    let best = -1;
    for (let site = 0; site < this.free.length; site++) {
      const free = this.free[site] as number;
      if (free < cpus || this.holds.against(job, this.claimsAt(site, cpus), this.now)) continue;
      if (best < 0 || this.fitAt(site) < this.fitAt(best)) best = site;
    }
    return best;
  }

  private fitAt(site: number): number {
    return fitOf(this.free[site] as number, this.sizes[site] as number);
  }

  private start(job: Job): boolean {
    const site = this.siteFor(job);
    if (site < 0) return false;
    this.holds.charge(job, site, this.now);
    this.put(job, site, this.claimsAt(site, job.spec.cpus), this.now);
    this.take(site, job.spec.cpus);
    this.onStart(job, site);
    return true;
  }

  private take(site: number, cpus: number): void {
    this.free[site] = (this.free[site] as number) - cpus;
    this.mostFree = Math.max(...this.free);
  }
}

const stillQueued = (job: Job): Job | undefined => (job.line ? job : undefined);
