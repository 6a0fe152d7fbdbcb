// How PBS and Torque divide a job among nodes.
import { type JobSpec, nodeCount, rankCount } from '../../model/job';

/** So many nodes, and what each has. */
export interface Group {
  count: number;
  cpus: number;
  ranks: number;
}

/** Both count GPUs for each part of a request, so ranks that may spread stay on one node if they need any. */
export function fixedNodes(spec: JobSpec): number | undefined {
  return nodeCount(spec) ?? (spec.gpus && 1);
}

/** One group, or two where the division is uneven. Ranks that may spread freely are each a part of their own. */
export function groupsOf(spec: JobSpec): Group[] {
  const ranks = rankCount(spec);
  const parts = fixedNodes(spec) ?? ranks;
  const units = ranks > parts ? ranks : spec.cpus;
  const group = (count: number, share: number): Group => ({
    count,
    cpus: Math.ceil((share * spec.cpus) / units),
    ranks: ranks > parts ? share : 1,
  });
  const [share, larger] = [Math.floor(units / parts), units % parts];
  return [group(larger, share + 1), group(parts - larger, share)].filter(({ count }) => count > 0);
}

/** Takes out the directives such as `-l select=1:model=bro`, whose items belong in every part of the request. */
export function splitPartItems(directives: string[], resource: string): { items: string[]; others: string[] } {
  const prefix = `-l ${resource}=1:`;
  const isItems = (directive: string): boolean => directive.startsWith(prefix);
  return {
    items: directives.filter(isItems).map((directive) => directive.slice(prefix.length)),
    others: directives.filter((directive) => !isItems(directive)),
  };
}
