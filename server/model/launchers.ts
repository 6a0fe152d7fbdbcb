import type { ResourceKind } from './kinds';

/** Programs that start processes through a scheduler. Outside its jobs they are of no use, even where installed. */
export const LAUNCHERS: ReadonlyMap<string, ResourceKind[]> = new Map([
  ['srun', ['slurm']],
  ['sbcast', ['slurm']],
  ['pbsdsh', ['pbs', 'torque']],
  ['pbs_tmrsh', ['pbs']],
  ['qrsh', ['sge']],
]);

export function launchersOf(kind: ResourceKind): string[] {
  return [...LAUNCHERS].flatMap(([name, kinds]) => (kinds.includes(kind) ? [name] : []));
}
