// What the policy lets a user ask for.
import type { Problem } from './errors';
import { type JobSpec, totalMemory } from './job';
import type { DepartmentRule, Policy } from './policy';
import type { Choices } from './sharing-views';
import { formatDuration, formatSize } from './units';

const MOST_OFFERED = 20;

const departmentsOf = ({ departments }: Policy, userId: string): DepartmentRule[] =>
  departments.filter(({ users }) => users.includes(userId));

export function choicesFor(policy: Policy, userId: string): Choices {
  const departments = departmentsOf(policy, userId);
  const open = (list: 'queues' | 'projects'): string[] =>
    policy[list]
      .filter(({ users }) => users?.includes(userId) ?? true)
      .map(({ name }) => name)
      .filter((name) => !departments.length || departments.some((own) => own[list]?.includes(name) ?? true));
  return {
    queues: open('queues'),
    projects: open('projects'),
    licences: [...new Set(policy.limits.flatMap(({ licences = {} }) => Object.keys(licences)))],
    defaultQueue: policy.defaultQueue ?? null,
  };
}

/** Why the policy would never let this user run this job. */
export function objections(policy: Policy, userId: string, spec: JobSpec): Problem[] {
  const choices = choicesFor(policy, userId);
  const problems: Problem[] = [];
  function refuse(path: string, fault: string, open: string[]): void {
    problems.push({
      path,
      message: open.length ? `${fault}; choose from ${open.slice(0, MOST_OFFERED).join(', ')}` : fault,
    });
  }

  const named = { queue: spec.queue ?? policy.defaultQueue, project: spec.project };
  for (const kind of ['queue', 'project'] as const) {
    const [name, open] = [named[kind], choices[`${kind}s`]];
    if (name === undefined || open.includes(name)) continue;
    const exists = policy[`${kind}s`].some((rule) => rule.name === name);
    refuse(kind, `${exists ? "the job's owner may not use the" : 'there is no'} ${kind} "${name}"`, open);
  }
  const departments = departmentsOf(policy, userId);
  if (named.queue === undefined && departments.length && departments.every(({ queues }) => queues)) {
    refuse('queue', "the department of the job's owner may use only some queues", choices.queues);
  }
  for (const name of Object.keys(spec.licences ?? {})) {
    if (!choices.licences.includes(name)) refuse('licences', `no limit counts the licence "${name}"`, choices.licences);
  }

  const queue = policy.queues.find(({ name }) => name === named.queue);
  const maxima = [
    ['cpus', spec.cpus, queue?.maxCpus, String],
    ['memory', totalMemory(spec), queue?.maxMemoryBytes, formatSize],
    ['time', spec.timeSeconds, queue?.maxTimeSeconds, formatDuration],
  ] as const;
  for (const [path, asked = 0, most = Infinity, format] of maxima) {
    if (asked > most) refuse(path, `the queue "${queue?.name}" allows a job ${format(most)} at most`, []);
  }
  return problems;
}
