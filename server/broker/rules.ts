// What the sharing policy says of one job.
import { type JobSpec, totalMemory } from '../model/job';
import {
  DEFAULT_POLICY,
  type DepartmentRule,
  LIMIT_SCOPES,
  type LimitRule,
  type LimitScope,
  type Policy,
  type QueueRule,
} from '../model/policy';
import { counted, formatDuration, formatSize } from '../model/units';
import { obtain } from './matching/obtain';
import type { Claim } from './queueing/types';
import type { Demand, Place, User } from './types';

const allows = (list: string[] | undefined, name: string | undefined): boolean => !list || list.includes(name ?? '');

export class Rules {
  readonly users: Map<string, User>;
  private readonly keys = new Map<string, string>();
  private readonly limits = new Map<string | undefined, LimitRule[]>();
  private readonly departments = new Map<string, DepartmentRule[]>();
  /** So that the jobs of an array still share one spec. */
  private readonly timedSpecs = new WeakMap<JobSpec, JobSpec>();

  constructor(
    readonly policy: Policy = DEFAULT_POLICY,
    users: User[] = [],
  ) {
    this.users = new Map(users.map((user) => [user.id, user]));
    for (const department of policy.departments) {
      for (const user of new Set(department.users))
        this.departments.set(user, [...this.departmentsOf(user), department]);
    }
  }

  queueOf(spec: JobSpec): QueueRule | undefined {
    return this.policy.queues.find(({ name }) => name === (spec.queue ?? this.policy.defaultQueue));
  }

  /** A job that gives no time gets the most that its queue allows, and keeps what it was sent with. */
  timed(spec: JobSpec, place?: Place): JobSpec {
    const most = spec.timeSeconds ? undefined : this.queueOf(spec)?.maxTimeSeconds;
    if (!most) return spec;
    if (place && place.timeSeconds !== most) return { ...spec, timeSeconds: place.timeSeconds };
    return obtain(this.timedSpecs, spec, () => ({ ...spec, timeSeconds: most }));
  }

  /** Why the job can run nowhere as the policy stands. */
  refusal(demand: Demand): string | undefined {
    const { ownerId, spec } = demand;
    const queue = this.queueOf(spec);
    const project = this.policy.projects.find(({ name }) => name === spec.project);
    if (spec.queue && !queue) return `There is no queue named ${spec.queue}`;
    if (spec.project && !project) return `There is no project named ${spec.project}`;
    if (queue && !(allows(queue.users, ownerId) && this.departmentAllows(ownerId, 'queues', queue.name))) {
      return `Its owner may not use the queue ${queue.name}`;
    }
    if (!queue && !this.departmentAllows(ownerId, 'queues', ''))
      return 'Its owner may use only some queues, and it names none';
    if (project && !(allows(project.users, ownerId) && this.departmentAllows(ownerId, 'projects', project.name))) {
      return `Its owner may not use the project ${project.name}`;
    }
    const unknown = Object.keys(spec.licences ?? {}).find(
      (name) => !this.policy.limits.some(({ licences }) => licences?.[name] !== undefined),
    );
    if (unknown) return `There is no licence named ${unknown}`;
    return (queue && pastQueueLimit(queue, spec)) ?? tooLarge(this.claims(demand));
  }

  /** Why the job can never run at this resource as the policy stands. */
  refusalAt(demand: Demand, resource: string): string | undefined {
    const queue = this.queueOf(demand.spec);
    if (queue && !allows(queue.resources, resource)) return `The queue ${queue.name} does not use it`;
    if (!this.departmentAllows(demand.ownerId, 'resources', resource)) return "Its owner's department may not use it";
    return tooLarge(this.claims(demand, resource));
  }

  /** Those that hold wherever the job runs, or with `resource` those that depend on it. */
  claims({ ownerId, spec }: Demand, resource?: string): Claim[] {
    const limits = this.limitsAt(resource);
    if (resource && !limits.length) return [];
    const queue = this.queueOf(spec);
    const values: Record<LimitScope, string[]> = {
      user: [ownerId],
      project: spec.project ? [spec.project] : [],
      department: this.departmentsOf(ownerId).map(({ name }) => name),
      queue: queue ? [queue.name] : [],
      resource: resource ? [resource] : [],
    };
    const claims = limits.flatMap((limit) =>
      groupsOf(limit, values).flatMap((group) => claimsUnder(limit, group, spec)),
    );
    if (resource || queue?.slots === undefined) return claims;
    const { name, slots } = queue;
    const label = (): string => `the ${counted(slots, 'slot')} of the queue ${name}`;
    return [{ key: `queue ${queue.name}`, amount: spec.cpus, capacity: queue.slots, label }, ...claims];
  }

  /** The resources whose jobs some limit counts together with this one's. */
  sharingLimitsWith(resource: string): string[] {
    return this.limitsAt(resource).flatMap(({ only, per }) => (per.includes('resource') ? [] : (only.resource ?? [])));
  }

  /** One copy of each key, since a map finds the very same string much faster than an equal one. */
  shared(key: string): string {
    return obtain(this.keys, key, () => key);
  }

  private limitsAt(resource: string | undefined): LimitRule[] {
    const applies = ({ only, per }: LimitRule): boolean =>
      only.resource || per.includes('resource') ? resource !== undefined && allows(only.resource, resource) : !resource;
    return obtain(this.limits, resource, () => this.policy.limits.filter(applies));
  }

  private departmentsOf(user: string): DepartmentRule[] {
    return this.departments.get(user) ?? [];
  }

  private departmentAllows(user: string, what: 'resources' | 'queues' | 'projects', name: string): boolean {
    const departments = this.departmentsOf(user);
    return !departments.length || departments.some((department) => allows(department[what], name));
  }
}

function pastQueueLimit(
  { name, slots, maxCpus, maxMemoryBytes, maxTimeSeconds }: QueueRule,
  spec: JobSpec,
): string | undefined {
  const takes = (most: string): string => `The queue ${name} takes only jobs of at most ${most}`;
  if (slots === 0) return `The queue ${name} is closed: it has no slots`;
  if (maxCpus && spec.cpus > maxCpus) return takes(counted(maxCpus, 'cpu'));
  if (maxMemoryBytes && (totalMemory(spec) ?? 0) > maxMemoryBytes) return takes(formatSize(maxMemoryBytes));
  if (maxTimeSeconds && (spec.timeSeconds ?? 0) > maxTimeSeconds) return takes(formatDuration(maxTimeSeconds));
  return undefined;
}

function tooLarge(claims: Claim[]): string | undefined {
  const claim = claims.find(({ amount, capacity }) => amount > capacity);
  return claim && `It alone needs more than ${claim.label()}`;
}

/** The counts of a limit that a job belongs to. A user in two departments counts in both. */
function groupsOf({ only, per }: LimitRule, values: Record<LimitScope, string[]>): string[] {
  const covered = (scope: LimitScope): string[] => values[scope].filter((value) => allows(only[scope], value));
  if (LIMIT_SCOPES.some((scope) => only[scope] && !covered(scope).length)) return [];
  return per.reduce(
    (groups, scope) => groups.flatMap((group) => covered(scope).map((value) => `${group} ${value}`)),
    [''],
  );
}

function claimsUnder(limit: LimitRule, group: string, spec: JobSpec): Claim[] {
  const each = limit.per.length ? ` for each ${limit.per.join(' and ')}` : '';
  const claim = (
    what: string,
    amount: number,
    capacity: number | undefined,
    text = (most: number) => counted(most, what),
  ): Claim[] =>
    capacity === undefined || !amount
      ? []
      : [
          {
            key: `limit ${limit.name}${group} ${what}`,
            amount,
            capacity,
            label: () => `the limit "${limit.name}" of ${text(capacity)}${each}`,
          },
        ];
  return [
    ...claim('job', 1, limit.jobs),
    ...claim('cpu', spec.cpus, limit.cpus),
    ...claim('memory', totalMemory(spec) ?? 0, limit.memoryBytes, formatSize),
    ...claim('GPU', (spec.gpus?.count ?? 0) * (spec.nodes ?? 1), limit.gpus),
    ...Object.entries(spec.licences ?? {}).flatMap(([name, count]) =>
      claim(`${name} licence`, count, limit.licences?.[name]),
    ),
  ];
}
