// What a resource says of itself: its partitions, limits and load.
import type { SiteSettings } from './settings';

export type Attributes = Record<string, string | number | boolean | string[]>;

export interface SiteNode {
  name: string;
  /** False while it is down or drained. It still counts for what could ever run. */
  up: boolean;
  cpus: number;
  freeCpus: number;
  /** Absent where the scheduler does not say. */
  memoryBytes?: number;
  freeMemoryBytes?: number;
  gpus: number;
  freeGpus: number;
  gpuType?: string;
  /** Scratch space, where the scheduler hands it out. */
  diskBytes?: number;
}

export interface Partition {
  name: string;
  isDefault: boolean;
  /** Whether it takes and starts jobs now. */
  up: boolean;
  /** Partitions may share nodes. */
  nodes: string[];
  /** Limits for one job. Absent means none. */
  maxTimeSeconds?: number;
  maxNodes?: number;
  maxCpus?: number;
  maxMemoryBytes?: number;
  /** What a job that names no memory is charged. */
  defaultMemoryPerCpuBytes?: number;
  /** Free slots, where the partition has a cap of its own below that of its nodes. */
  freeCpus?: number;
  /** Everyone's jobs that wait only for room. */
  pendingJobs: number;
  pendingCpus: number;
  /** For the ad, true of every node: OpSys, Arch, Features... */
  attributes: Attributes;
  /** Its owner's conditions and preference, as ClassAd text. */
  requirements?: string;
  rank?: string;
}

export interface Survey {
  /** Only those that the login's account may use. */
  partitions: Partition[];
  nodes: SiteNode[];
  /** Discovered values, which the registry's own override. */
  settings: SiteSettings;
}

/** A survey, and what the login's shell says of its own account. */
export interface LoginSurvey extends Survey {
  user: string;
  /** Absolute. */
  workdir: string;
  freeDiskBytes: number;
  /** For every target's ad, unless the partition knows better: OpSys and Arch, in HTCondor's spelling. */
  attributes: Attributes;
  /** Whether the account can read the server's data directory. If so, only admins may run under it. */
  readsServerData: boolean;
  /** For an account on a server's own machine, where there may be several: which one. */
  serverHost?: string;
}
