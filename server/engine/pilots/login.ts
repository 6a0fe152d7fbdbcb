// A pilot's agent as the broker knows it: one more node in its cluster's partition.
import type { Login } from '../../broker/types';
import type { LaunchRecord } from '../../store/records';

/** It offers only what the scheduler has granted it, so no memory unless it asked for some. */
export function asPilot(login: Login, { token, partition: name, spec }: LaunchRecord): Login {
  const { survey } = login;
  return {
    ...login,
    machine: `${login.resource.name} pilot ${token}`,
    features: ['cpus', 'workdir', ...(spec.memoryBytes ? (['memory'] as const) : [])],
    survey: survey && {
      ...survey,
      partitions: survey.partitions.map((partition) => ({
        ...partition,
        name,
        requirements: `RequestTime isnt undefined && (${partition.requirements ?? 'true'}\n)`,
      })),
    },
  };
}
