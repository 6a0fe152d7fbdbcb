// The jobs that the broker has queued or placed, with everything that is counted over them.
import type { JobSpec } from '../model/job';
import { DEFAULT_POLICY } from '../model/policy';
import type { Catalogue } from './catalogue';
import { obtain } from './matching/obtain';
import { Lines, type Batch as Queued } from './queueing/lines';
import { Tally, workOf } from './queueing/tally';
import type { Claim, Contender } from './queueing/types';
import { Rules } from './rules';
import { Shape, shapeKey } from './shape';
import { siteOf } from './target';
import type { Demand, Job, Place } from './types';

export interface Entry extends Job, Omit<Contender, keyof Job> {
  /** The spec without what the policy adds to it. */
  asked: JobSpec;
  shape: Shape;
  /** The same job, if it had named its planned resource. */
  planned?: Shape;
}

export interface Placed extends Entry {
  place: Place;
  site: string;
  resource: string;
  claims: Claim[];
}

export interface Departed extends Placed {
  leftAt: number;
  succeeded: boolean;
}

/** Queued jobs of one submission and task that nothing tells apart. */
export interface Batch extends Queued {
  key: string;
  first: Entry;
  /** Unless it has a planned resource, which makes its shape depend on the grid. */
  shape: Shape | undefined;
  jobs: Set<string>;
}

/** Longer than a survey goes without renewal. */
const REMEMBER_MILLISECONDS = 90_000;

export const isPending = ({ place }: Pick<Placed, 'place'>): boolean => place.startedAt === undefined && !place.held;

export class Ledger extends Tally<Placed> {
  rules: Rules = new Rules();
  readonly shapes: Map<string, Shape> = new Map();
  readonly queued: Map<string, { entry: Entry; batch: Batch }> = new Map();
  readonly batches: Map<string, Batch> = new Map();
  readonly lines: Lines<Batch> = new Lines(this);
  readonly placed: Map<string, Placed> = new Map();
  readonly pending: Set<Placed> = new Set();
  readonly preemptible: Set<Placed> = new Set();
  /** Jobs that have lately left each cluster, oldest first. Its last survey may still count them. */
  readonly departed: Map<string, Departed[]> = new Map();
  private readonly bySite = new Map<string, Set<Placed>>();
  private readonly byResource = new Map<string, Set<Placed>>();
  private readonly bySubmission = new Map<number, Set<Placed>>();
  /** The latest time that the ledger has been told. */
  private now = 0;
  private last: (Demand & { key: string }) | undefined;

  constructor(readonly catalogue: Catalogue) {
    super(DEFAULT_POLICY);
  }

  /** Counts every job afresh. */
  setRules(rules: Rules): void {
    const jobs = [...Array.from(this.queued.values(), ({ entry }) => entry), ...this.placed.values()];
    for (const { id } of jobs) this.delete(id);
    this.rules = rules;
    this.shares.setPolicy(rules.policy, this.now);
    for (const job of jobs) this.set({ ...job, spec: job.asked });
  }

  tick(now: number): void {
    this.now = Math.max(this.now, now);
  }

  /** For any job, whether or not it is in the ledger. */
  entryOf(job: Job): Entry {
    const { id, submission, ownerId, avoid, queuedAt, moves, place, top, preemptible, task } = job;
    const spec = this.rules.timed(job.spec, place);
    const planned =
      task?.resource && !spec.resource
        ? this.shapeOf({ ownerId, avoid, spec: { ...spec, resource: task.resource } })
        : undefined;
    const account = this.shares.accountOf(ownerId, spec.project);
    const shape = this.shapeOf({ ownerId, spec, avoid });
    const kind = this.historyOf(ownerId).kindOf(spec);
    return {
      id,
      submission,
      ownerId,
      spec,
      asked: job.spec,
      avoid,
      queuedAt,
      moves,
      place,
      top,
      preemptible,
      task,
      shape,
      planned,
      account,
      ordering: shape.queue?.ordering ?? 'balanced',
      kind,
      work: workOf(spec, kind),
    };
  }

  shapeOf(demand: Demand): Shape {
    // The jobs of an array come one after another.
    const { ownerId, spec, avoid } = demand;
    const isSame = this.last?.spec === spec && this.last.ownerId === ownerId && `${this.last.avoid}` === `${avoid}`;
    const key = isSame && this.last ? this.last.key : shapeKey(demand);
    this.last = { ownerId, spec, avoid, key };
    return this.shapes.get(key) ?? new Shape(demand, this.rules, key);
  }

  /** Returns the job as it was, if it had a place. */
  set(job: Job): Placed | undefined {
    const entry = this.entryOf(job);
    this.tick(job.place?.startedAt ?? 0);
    this.retain(entry, 1);
    const before = this.delete(job.id);
    if (job.place) this.addPlaced(entry, job.place);
    else this.enqueue(entry);
    return before;
  }

  /** Returns the job if it had a place. */
  remove(id: string, at: number, succeeded: boolean): Placed | undefined {
    this.tick(at);
    const job = this.delete(id);
    if (job?.place.startedAt !== undefined && !job.place.leaving)
      this.learn(job, Math.max(0, at - job.place.startedAt) / 1000);
    if (job?.place.acceptedAt === undefined) return job;
    const earlier = this.departed.get(job.site) ?? [];
    const isOld = (earlier[0]?.leftAt ?? at) < at - 2 * REMEMBER_MILLISECONDS;
    const departed = isOld ? earlier.filter(({ leftAt }) => leftAt > at - REMEMBER_MILLISECONDS) : earlier;
    if (this.catalogue.clusters.has(job.place.login)) departed.push({ ...job, leftAt: at, succeeded });
    if (departed.length) this.departed.set(job.site, departed);
    return job;
  }

  /** The job whose turn it is. Unlike `first`, it is still queued. */
  nextOf({ jobs: [id = ''] }: Batch): Entry {
    return this.queued.get(id)?.entry as Entry;
  }

  at(site: string): ReadonlySet<Placed> {
    return this.bySite.get(site) ?? NONE;
  }

  /** At the resource itself, and on its pilots. */
  within(resource: string): ReadonlySet<Placed> {
    return this.byResource.get(resource) ?? NONE;
  }

  of(submission: number): ReadonlySet<Placed> {
    return this.bySubmission.get(submission) ?? NONE;
  }

  private retain(entry: Entry, sign: 1 | -1): void {
    this.count(entry, sign, this.now);
    for (const shape of entry.planned ? [entry.shape, entry.planned] : [entry.shape]) {
      shape.jobs += sign;
      if (!entry.place) shape.queued += sign;
      if (!shape.jobs) this.shapes.delete(shape.key);
      else if (sign > 0 && shape.jobs === 1) this.shapes.set(shape.key, shape);
    }
  }

  private addPlaced(entry: Entry, place: Place): void {
    const login = this.catalogue.logins.get(place.login);
    const claims = login ? [...entry.shape.claimsAt(login), ...entry.shape.machineClaims(login)] : entry.shape.claims;
    const [site, resource] = login ? [siteOf(login), login.resource.name] : ['', ''];
    const job: Placed = Object.assign(entry, { place, site, resource, claims });
    this.placed.set(job.id, job);
    this.gauges.add(job);
    for (const [index, key] of this.indexesOf(job)) obtain(index, key, () => new Set()).add(job);
    if (isPending(job) && login?.hasQueue) this.pending.add(job);
    if (job.preemptible && place.startedAt !== undefined) this.preemptible.add(job);
  }

  private enqueue(entry: Entry): void {
    const { submission, task, spec, top, shape, ownerId } = entry;
    const key = `${submission} ${task?.name} ${task?.order} ${task?.resource} ${spec.priority} ${top?.at} ${shape.id}`;
    let batch = this.batches.get(key);
    if (!batch) {
      batch = {
        key,
        first: entry,
        shape: entry.planned ? undefined : shape,
        jobs: new Set(),
        line: undefined,
        points: 0,
      };
      this.lines.add(batch, `${shape.queue?.name} ${spec.project} ${ownerId}`);
      this.batches.set(key, batch);
    }
    batch.jobs.add(entry.id);
    this.queued.set(entry.id, { entry, batch });
  }

  private delete(id: string): Placed | undefined {
    const queued = this.queued.get(id);
    if (queued) {
      const { entry, batch } = queued;
      this.retain(entry, -1);
      this.queued.delete(id);
      batch.jobs.delete(id);
      if (batch.jobs.size) return undefined;
      this.batches.delete(batch.key);
      this.lines.remove(batch);
    }
    const job = this.placed.get(id);
    if (!job) return undefined;
    this.retain(job, -1);
    this.placed.delete(id);
    this.gauges.remove(job);
    this.pending.delete(job);
    this.preemptible.delete(job);
    for (const [index, key] of this.indexesOf(job)) {
      index.get(key)?.delete(job);
      if (!index.get(key)?.size) index.delete(key);
    }
    return job;
  }

  private indexesOf({ site, resource, submission }: Placed): [Map<string | number, Set<Placed>>, string | number][] {
    return [
      [this.bySite, site],
      [this.byResource, resource],
      [this.bySubmission, submission],
    ];
  }
}

const NONE: ReadonlySet<Placed> = new Set();
