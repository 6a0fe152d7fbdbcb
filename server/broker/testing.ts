// A broker with invented resources, for tests.
import { ALL_FEATURES } from '../model/abilities';
import type { Explanation } from '../model/explanation';
import { validate } from '../model/fields';
import type { JobSpec } from '../model/job';
import { type JobFile, jobFile } from '../model/job-file';
import { DEFAULT_POLICY, type LimitRule, type Policy } from '../model/policy';
import { type ResourceInput, resourceConfig } from '../model/resource';
import type { Partition, SiteNode } from '../model/survey';
import { GiB } from '../model/units';
import { Broker } from './broker';
import type { Decisions, Job, Login, Place } from './types';

type Sharing = 'queue' | 'project' | 'priority' | 'deadline' | 'licences';
type Wish = Omit<JobFile, Sharing> & Pick<JobSpec, Sharing>;

export interface Cluster {
  resource?: Partial<ResourceInput>;
  nodes?: Partial<SiteNode>[];
  partitions?: Partial<Partition>[];
  login?: Partial<Login>;
}

/** By default one idle node of 8 cpus and 16 GiB, which everyone may use. */
export function someLogin(id: number, name: string, cluster: Cluster = {}, surveyedAt = 0): Login {
  const resource = validate(resourceConfig, { name, kind: 'slurm', ...cluster.resource });
  const nodes = (cluster.nodes ?? [{}]).map(({ cpus = 8, memoryBytes = 16 * GiB, gpus = 0, ...node }, at) => ({
    ...{ name: `n${at}`, up: true, cpus, memoryBytes, gpus },
    ...{ freeCpus: cpus, freeMemoryBytes: memoryBytes, freeGpus: gpus, ...node },
  }));
  const partitions = (cluster.partitions ?? [{}]).map((partition, at) => ({
    ...{ name: 'main', isDefault: at === 0, up: true, nodes: nodes.map((node) => node.name) },
    ...{ pendingJobs: 0, pendingCpus: 0, attributes: {}, ...partition },
  }));
  const account = { user: 'ada', workdir: '/w', freeDiskBytes: 100 * GiB, attributes: {}, readsServerData: false };
  return {
    ...{ id, resource, drained: false, config: {}, ownerId: 'root', sharing: 'everyone', grants: [], state: 'ready' },
    ...{ hasQueue: true, features: ALL_FEATURES, settings: resource, intervalMilliseconds: 5000, surveyedAt },
    survey: { ...account, nodes, partitions, settings: {} },
    ...cluster.login,
  };
}

/** Plays the engine's part: schedulers accept at once whatever is sent. */
export class Playground {
  readonly broker: Broker = new Broker();
  readonly jobs: Map<string, Job> = new Map();
  now = 0;
  private readonly names: string[];
  private submissions = 0;

  constructor(clusters: Record<string, Cluster>) {
    this.names = Object.keys(clusters);
    this.broker.apply({
      kind: 'registry',
      users: [
        { id: 'root', name: 'root', email: 'root@example.org', role: 'admin' },
        { id: 'ada', name: 'ada', email: 'ada@example.org', role: 'user' },
        { id: 'bob', name: 'bob', email: 'bob@example.org', role: 'user' },
      ],
      resources: this.names,
      logins: Object.entries(clusters).map(([name, cluster], id) => someLogin(id, name, cluster)),
    });
  }

  survey(name: string, cluster: Cluster = {}): void {
    this.broker.apply({ kind: 'login', login: someLogin(this.names.indexOf(name), name, cluster, ++this.now) });
  }

  submit({ queue, project, priority, deadline, licences, ...file }: Wish = {}, count = 1, ownerId = 'ada'): Job[] {
    const written = validate(jobFile, { script: 'true', ...(count > 1 && { array: `1-${count}` }), ...file });
    const spec = { ...written, queue, project, priority, deadline, licences };
    const submission = ++this.submissions;
    return Array.from({ length: count }, (_, at) =>
      this.set({ id: `${submission}.${at}`, submission, ownerId, spec, avoid: [], queuedAt: this.now, moves: 0 }),
    );
  }

  cycle(): Decisions {
    const decisions = this.broker.decide(++this.now);
    for (const { login, partition, jobs } of decisions.dispatches) {
      for (const id of jobs) this.put(id, { login: login.id, partition, acceptedAt: this.now });
    }
    return decisions;
  }

  put(id: string, place: Partial<Place>): void {
    const job = this.jobs.get(id) as Job;
    this.set({ ...job, place: { ...job.place, ...place } as Place });
  }

  end(id: string, result?: 'success' | 'quickFailure'): void {
    this.jobs.delete(id);
    this.broker.apply({ kind: 'left', id, at: ++this.now, result });
  }

  /** The jobs at each resource. */
  at(name: string): Job[] {
    return [...this.jobs.values()].filter(({ place }) => place?.login === this.names.indexOf(name));
  }

  set(job: Job): Job {
    this.jobs.set(job.id, job);
    this.broker.apply({ kind: 'job', job });
    return job;
  }
}

export const MINUTE = 60_000;

export const machine = (cpus = 8, node: Partial<SiteNode> = {}): Cluster => ({
  nodes: [{ cpus, ...node }],
  login: { hasQueue: false },
});

export const limit = (more: Partial<LimitRule>): LimitRule => ({ name: 'cap', only: {}, per: [], ...more });

/** Jobs start as soon as they are placed, and run for a set part of their time. */
export class Clock extends Playground {
  readonly ends: Map<string, number> = new Map();
  readonly starts: Map<string, number> = new Map();
  usedPart = (): number => 1;

  constructor(clusters: Record<string, Cluster>, policy: Partial<Policy> = {}) {
    super(clusters);
    this.configure(policy);
  }

  configure(policy: Partial<Policy>): void {
    this.broker.apply({ kind: 'policy', policy: { ...DEFAULT_POLICY, ...policy } });
  }

  start(): string[] {
    const ids = this.broker.decide(this.now).dispatches.flatMap(({ login, partition, jobs }) => {
      for (const id of jobs) this.put(id, { login: login.id, partition, acceptedAt: this.now, startedAt: this.now });
      return jobs;
    });
    for (const id of ids) {
      this.starts.set(id, this.now);
      this.ends.set(id, this.now + 1000 * (this.jobs.get(id)?.spec.timeSeconds ?? 3600) * this.usedPart());
    }
    return ids;
  }

  /** To the next end of a job, or by this much if that is sooner. */
  pass(most: number = Infinity): void {
    this.now = Math.min(this.now + most, ...this.ends.values());
    for (const [id, at] of this.ends) {
      if (at > this.now) continue;
      this.ends.delete(id);
      this.jobs.delete(id);
      this.broker.apply({ kind: 'left', id, at, result: 'success' });
    }
  }

  running = (): Job[] => [...this.ends.keys()].map((id) => this.jobs.get(id) as Job);
  why = (job: Job): Explanation => this.broker.explain(job, this.now);
}
