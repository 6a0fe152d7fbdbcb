// What all batch systems have in common when a job becomes directives.
import { type Feature, featureLabel, featuresOf } from '../model/abilities';
import { InputError } from '../model/errors';
import { type JobSpec, rankCount } from '../model/job';
import { type BatchKind, KIND_LABELS } from '../model/kinds';
import type { SiteSettings } from '../model/settings';

/** The name of a launch at its scheduler, by which `find` knows it. */
export const nativeName = (token: string): string => `gb-${token}`;

/** The site's own directives, those for the job's hardware, and those kept from a script of the same kind. */
export function extraDirectives(kind: BatchKind, spec: JobSpec, settings: SiteSettings): string[] {
  return [
    ...(settings.directives ?? []),
    ...Object.entries(spec.hardware).flatMap(
      ([name, count]) => settings.hardware?.[name]?.directive?.replaceAll('{count}', `${count}`) ?? [],
    ),
    ...(spec.origin?.kind === kind ? spec.origin.directives : []),
  ];
}

const FIELD_OF: Partial<Record<Feature, string>> = { gpuType: 'gpus' };

/** Throws an InputError that names all that the job uses and the system cannot express. */
export function refuseUnsupported(kind: BatchKind, spec: JobSpec, settings: SiteSettings, features: Feature[]): void {
  const cannot = `${KIND_LABELS[kind]} cannot express`;
  const problems = [
    ...featuresOf({ ...spec, account: undefined, qos: undefined, ...placementOf(kind, spec) })
      .filter((feature) => !features.includes(feature))
      .map((feature) => ({ path: FIELD_OF[feature] ?? feature, message: `${cannot} ${featureLabel(feature)}` })),
    ...Object.keys(spec.hardware)
      .filter((name) => !settings.hardware?.[name])
      .map((name) => ({ path: 'hardware', message: `${cannot} "${name}" unless a resource declares it` })),
  ];
  if (problems.length) throw new InputError(problems);
}

/** A comment for a stand-alone file, naming the fields that have no effect without the broker. */
export function brokerOnlyNote(spec: JobSpec, settings: SiteSettings, expressed: string[] = []): string | undefined {
  const used = {
    after: spec.after.length,
    requirements: spec.requirements,
    rank: spec.rank,
    resource: spec.resource,
    retries: spec.retries,
    escalate: spec.escalate,
    checkpoint: spec.checkpoint,
    licences: spec.licences,
    deadline: spec.deadline,
    priority: spec.priority,
    queue: spec.queue,
    project: spec.project,
    needs: spec.needs.length,
    disk: !settings.diskAttribute && spec.diskBytes,
  };
  const names = Object.entries(used).flatMap(([name, value]) => (value && !expressed.includes(name) ? [name] : []));
  return names.length
    ? `# Only gridbroker acts on these fields, and this file does not: ${names.join(', ')}`
    : undefined;
}

/** A job's partition, account and QOS. Those of a script from another system mean nothing here. */
export function placementOf(kind: BatchKind, spec: JobSpec): Pick<JobSpec, 'partition' | 'account' | 'qos'> {
  const { partition, account, qos } = spec;
  return (spec.origin?.kind ?? kind) === kind ? { partition, account, qos } : {};
}

/** Undefined unless several ranks divide evenly among a given number of nodes. */
export function ranksPerNode(spec: JobSpec): number | undefined {
  const ranks = rankCount(spec);
  return spec.nodes && ranks > 1 && ranks % spec.nodes === 0 ? ranks / spec.nodes : undefined;
}
