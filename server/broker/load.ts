// A login's capacity during one cycle: its last survey, corrected by what we have sent and seen end since.
import type { JobSpec } from '../model/job';
import { sum } from '../model/lists';
import { type Departed, isPending, type Placed } from './ledger';
import { cpusPerNode, memoryOf, pack, type Share, type Space, wholeNode } from './packing';
import { nodesOf, type Target } from './target';
import type { Login } from './types';

/** A job that waits this long beside free cpus is held by something that the survey does not show. */
const STALLED_MILLISECONDS = 120_000;
const RECENT_MILLISECONDS = 30_000;

interface PartitionLoad {
  target: Target;
  spaces: Space[];
  /** Under the partition's own cap. */
  freeCpus: number;
  /** Everyone's, as surveyed and corrected. */
  pendingCpus: number;
  /** Ours alone, which the survey may leave out. */
  ownPendingCpus: number;
  stalled: boolean;
}

export class Load {
  /** This login's jobs at the site. */
  live = 0;
  pending = 0;
  /** Those of the pending that could also run elsewhere. */
  pendingFlexible = 0;
  recentSuccesses = 0;
  readonly spaces: Space[];
  private readonly partitions = new Map<string, PartitionLoad>();

  constructor(
    private readonly login: Login,
    targets: Target[],
    private readonly now: number,
  ) {
    // Without a queue nobody else hands out the machine, so only our own jobs count.
    this.spaces = nodesOf(login)
      .filter((node) => node.up)
      .map((node) =>
        login.hasQueue
          ? { node, cpus: node.freeCpus, memoryBytes: node.freeMemoryBytes ?? Infinity, gpus: node.freeGpus }
          : wholeNode(node),
      );
    const byName = new Map(this.spaces.map((space) => [space.node.name, space]));
    for (const target of targets) {
      const { name, nodes, freeCpus, pendingCpus } = target.partition;
      this.partitions.set(name, {
        target,
        spaces: nodes.flatMap((node) => byName.get(node) ?? []),
        freeCpus: (login.hasQueue ? freeCpus : undefined) ?? Infinity,
        pendingCpus: login.hasQueue ? pendingCpus : 0,
        ownPendingCpus: 0,
        stalled: false,
      });
    }
  }

  /** A job at this site, under any login. */
  count(job: Pick<Placed, 'spec' | 'place'>, isFlexible: () => boolean): void {
    const { spec, place } = job;
    const partition = this.partitions.get(place.partition);
    const isOwn = place.login === this.login.id;
    if (isOwn) this.live++;
    if (!partition || place.held) return;

    const isSurveyed = this.isSurveyed(job);
    const hasRoom = !isSurveyed && this.take(partition, spec);
    if (!isSurveyed && !hasRoom) partition.pendingCpus += spec.cpus;
    if (!isOwn || !isPending(job) || hasRoom) return;
    this.pending++;
    if (this.login.hasQueue && isFlexible()) this.pendingFlexible++;
    partition.ownPendingCpus += spec.cpus;
    partition.stalled ||= this.login.hasQueue && this.now - (place.acceptedAt ?? this.now) > STALLED_MILLISECONDS;
  }

  /** Gives back what the survey counted for a job that has since left. Call it before `count`. */
  refund(job: Departed): void {
    const { spec, place, leftAt, succeeded } = job;
    if (succeeded && place.login === this.login.id && this.now - leftAt < RECENT_MILLISECONDS) this.recentSuccesses++;
    const partition = this.partitions.get(place.partition);
    if (!partition || place.held || !this.isSurveyed(job) || leftAt < this.login.surveyedAt) return;
    if ((place.startedAt ?? Infinity) > this.login.surveyedAt && partition.pendingCpus >= spec.cpus) {
      partition.pendingCpus -= spec.cpus;
      return;
    }
    const cpus = cpusPerNode(spec);
    const inUse = partition.spaces.filter((space) => space.cpus + cpus <= space.node.cpus);
    const space = inUse.find(({ node }) => node.name === place.node) ?? inUse[0];
    if (!space || place.startedAt === undefined) return;
    const memory = memoryOf(spec, cpus, partition.target.partition.defaultMemoryPerCpuBytes) ?? 0;
    partition.freeCpus += cpus;
    space.cpus += cpus;
    space.memoryBytes = Math.min(space.memoryBytes + memory, space.node.memoryBytes ?? Infinity);
    space.gpus = Math.min(space.gpus + (spec.gpus?.count ?? 0), space.node.gpus);
  }

  freeCpus(target: Target): number {
    const partition = this.partitions.get(target.partition.name);
    if (!partition) return 0;
    const onNodes = sum(partition.spaces, (space) => space.cpus);
    return Math.min(partition.freeCpus, onNodes);
  }

  pendingCpus(target: Target): number {
    const partition = this.partitions.get(target.partition.name);
    return partition ? Math.max(partition.pendingCpus, partition.ownPendingCpus) : 0;
  }

  startsNow(target: Target, spec: JobSpec): boolean {
    const partition = this.partitions.get(target.partition.name);
    if (!partition || partition.stalled || this.freeCpus(target) - this.pendingCpus(target) < spec.cpus) return false;
    return Boolean(this.shares(partition, spec));
  }

  private isSurveyed({ place }: Pick<Placed, 'place'>): boolean {
    return this.login.hasQueue && (place.acceptedAt ?? Infinity) <= this.login.surveyedAt;
  }

  private shares({ target, spaces, freeCpus }: PartitionLoad, spec: JobSpec): Share[] | undefined {
    if (freeCpus < spec.cpus) return undefined;
    return pack(spec, spaces, target.maxNodes, target.partition.defaultMemoryPerCpuBytes);
  }

  private take(partition: PartitionLoad, spec: JobSpec): boolean {
    const shares = this.shares(partition, spec);
    for (const { space, cpus, memoryBytes, gpus } of shares ?? []) {
      partition.freeCpus -= cpus;
      space.cpus -= cpus;
      space.memoryBytes -= memoryBytes;
      space.gpus -= gpus;
    }
    return Boolean(shares);
  }
}
