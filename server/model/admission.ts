import type { Problem } from './errors';
import { type JobSpec, totalMemory } from './job';
import type { Policy } from './policy';
import { formatDuration, formatSize } from './units';

/** Why the policy would never let this user run this job. */
export function objections(policy: Policy, userId: string, spec: JobSpec): Problem[] {
  const problems: Problem[] = [];
  const departments = policy.departments.filter(({ users }) => users.includes(userId));

  function find<Rule extends { name: string; users?: string[] }>(
    path: 'queue' | 'project',
    rules: Rule[],
    name: string | undefined,
  ): Rule | undefined {
    const isOpen = (rule: Rule): boolean =>
      (rule.users?.includes(userId) ?? true) &&
      (!departments.length || departments.some((department) => department[`${path}s`]?.includes(rule.name) ?? true));
    const rule = rules.find((candidate) => candidate.name === name);
    if (name === undefined || (rule && isOpen(rule))) return rule;
    const open = rules.filter(isOpen).map((candidate) => candidate.name);
    const fault = rule ? `the job's owner may not use the ${path} "${name}"` : `there is no ${path} "${name}"`;
    problems.push({ path, message: open.length ? `${fault}; choose from ${open.slice(0, 20).join(', ')}` : fault });
    return undefined;
  }

  find('project', policy.projects, spec.project);
  const queue = find('queue', policy.queues, spec.queue ?? policy.defaultQueue);
  const maxima = [
    ['cpus', spec.cpus, queue?.maxCpus, String],
    ['memory', totalMemory(spec), queue?.maxMemoryBytes, formatSize],
    ['time', spec.timeSeconds, queue?.maxTimeSeconds, formatDuration],
  ] as const;
  for (const [path, asked = 0, most = Infinity, format] of maxima) {
    if (asked > most)
      problems.push({ path, message: `the queue "${queue?.name}" allows a job ${format(most)} at most` });
  }

  const counted = new Set(policy.limits.flatMap(({ licences = {} }) => Object.keys(licences)));
  for (const name of Object.keys(spec.licences ?? {}).filter((licence) => !counted.has(licence))) {
    const known = counted.size ? `; choose from ${[...counted].slice(0, 20).join(', ')}` : '';
    problems.push({ path: 'licences', message: `no limit counts the licence "${name}"${known}` });
  }
  return problems;
}
