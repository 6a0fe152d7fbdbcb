// The files that a task receives from those that it comes after.
import type { JobSpec, StoredFile } from './job';

export interface Supply {
  /** The job that wrote the file, or undefined for the task's own input. */
  job?: string;
  file: StoredFile;
}

/** An output that an array names in full is written by each of its jobs, so each arrives in a folder of its own. */
export function supplyOf(job: string, index: number | undefined, { outputs }: JobSpec, file: StoredFile): Supply {
  const isSharedName = index !== undefined && outputs.includes(file.path);
  return { job, file: isSharedName ? { ...file, path: `${index}/${file.path}` } : file };
}

/** Two that claim one path, as a file or as its folder. The first has the shorter path. */
export function findClash(supplies: Supply[]): [Supply, Supply] | undefined {
  const sorted = supplies
    .map((supply) => ({ supply, key: `${supply.file.path}/` }))
    .sort((a, b) => (a.key < b.key ? -1 : Number(a.key > b.key)));
  const at = sorted.findIndex(({ key }, at) => sorted[at + 1]?.key.startsWith(key));
  const [first, second] = at < 0 ? [] : sorted.slice(at, at + 2);
  return first && second && [first.supply, second.supply];
}
