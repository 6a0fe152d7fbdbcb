// Sites with an EASY queue and users of their own. As on the live grid, the broker binds late, keeps an allowance of
// jobs pending at each, and moves one that another site can start.
import { DEFAULT_ALLOWANCE } from '../model/policy';
import { Machines } from './machines';
import { type Job, type OnStart, Scheduler } from './scheduler';
import type { PolicyName, Request } from './types';

interface Cluster {
  index: number;
  size: number;
  own: Machines;
  /** Everyone's. */
  pendingCpus: number;
  /** The site's record of each of our jobs that has not started. */
  pending: Set<Job>;
}

const spareCpus = ({ own, pendingCpus }: Cluster): number => own.mostFree - pendingCpus;

export class Clusters extends Scheduler {
  private readonly clusters: Cluster[];
  /** By the site's record of it, for our jobs, and the cluster for all. */
  private readonly sent = new Map<Job, { cluster: Cluster; job?: Job }>();

  constructor(
    sizes: number[],
    policy: PolicyName,
    onStart: OnStart,
    private readonly bindsEarly = false,
  ) {
    super(sizes, policy);
    this.clusters = sizes.map((size, index) => {
      const own = new Machines([size], 'easy', (native) => {
        const job = this.unqueue(native);
        if (job) this.put(job, index, [], this.now);
        onStart(native, index);
      });
      return { index, size, own, pendingCpus: 0, pending: new Set() };
    });
  }

  override submit(request: Request, now: number): Job {
    const home = this.clusters[request.home ?? -1];
    return home ? this.enqueue(request, home, now) : super.submit(request, now);
  }

  override end(native: Job, now: number): void {
    const { cluster, job } = this.sent.get(native) ?? {};
    this.sent.delete(native);
    cluster?.own.end(native, now);
    if (job) super.end(job, now);
  }

  cycle(now: number): void {
    this.now = now;
    for (const { own } of this.clusters) own.cycle(now);
    this.advance(now);
    this.lines.serveInOrder(this, now);
    if (!this.bindsEarly) for (const { pending } of this.clusters) for (const native of [...pending]) this.move(native);
  }

  runningAt(site: number): Job[] {
    return this.clusters[site]?.own.runningAt(0) ?? [];
  }

  isHopeful(job: Job): boolean {
    return this.policy === 'fcfs' || !!this.clusterFor(job);
  }

  serve(job: Job): boolean {
    const cluster = this.clusterFor(job);
    if (cluster) this.send(job, cluster);
    return !!cluster;
  }

  private clusterFor({ spec: { cpus } }: Job): Cluster | undefined {
    const merit = (cluster: Cluster): number =>
      this.bindsEarly ? cluster.own.mostFree : (spareCpus(cluster) - cpus) / cluster.size;
    let best: Cluster | undefined;
    for (const cluster of this.clusters) {
      const takes = this.bindsEarly || spareCpus(cluster) >= cpus || cluster.pending.size < DEFAULT_ALLOWANCE;
      if (takes && cluster.size >= cpus && (!best || merit(cluster) > merit(best))) best = cluster;
    }
    return best;
  }

  private move(native: Job): void {
    const { cluster: from, job } = this.sent.get(native) ?? {};
    const to = this.clusters.find((cluster) => cluster !== from && spareCpus(cluster) >= native.spec.cpus);
    if (!job || !to || !native.line) return;
    this.unqueue(native);
    this.sent.delete(native);
    from?.own.remove(native, this.now);
    from?.own.cycle(this.now);
    this.send(job, to);
  }

  private send(job: Job, cluster: Cluster): void {
    this.put(job, cluster.index, []);
    this.enqueue(job.request, cluster, this.now, job);
    cluster.own.cycle(this.now);
  }

  private enqueue(request: Request, cluster: Cluster, now: number, job?: Job): Job {
    const native = cluster.own.submit(request, now);
    this.sent.set(native, { cluster, job });
    cluster.pendingCpus += request.width;
    if (job) cluster.pending.add(native);
    return native;
  }

  private unqueue(native: Job): Job | undefined {
    const { cluster, job } = this.sent.get(native) as { cluster: Cluster; job?: Job };
    cluster.pendingCpus -= native.spec.cpus;
    cluster.pending.delete(native);
    return job;
  }
}
