// What the API returns about sharing the grid. Times are epoch milliseconds, and what is not known is null.
import type { Priority, Share } from './policy';

/** Where a job that waits in the broker stands. For an array, it is that of its first such job. */
export interface Standing {
  id: string;
  queue: string | null;
  project: string | null;
  priority: Priority;
  /** Moved to the top of its owner's jobs, or of all. */
  top: 'owner' | 'all' | null;
  reservedStart: number | null;
}

/** What the viewer's jobs may name. */
export interface Choices {
  queues: string[];
  projects: string[];
  licences: string[];
  defaultQueue: string | null;
}

export interface Reconfigured {
  /** A sentence for each entry or setting that differs now. */
  changes: string[];
  /** False for a dry run, and when the engine is away. It reads the configuration on its return. */
  applied: boolean;
}

export interface AuditEntry {
  id: number;
  at: number;
  /** An email address. */
  by: string;
  /** The procedure, such as "resources.drain". */
  action: string;
  details: string;
  /** Why it was refused, or failed. */
  error: string | null;
}

export const GROUPINGS = ['user', 'project', 'department', 'resource'] as const;
export type Grouping = (typeof GROUPINGS)[number];

export const REPORTS = [...GROUPINGS, 'attempt', 'share'] as const;
export type Report = (typeof REPORTS)[number];

/** Hours count within the period. Requested and used amounts are of the attempts that ended in it and have both. */
export interface UsageRow {
  /** Empty for work without a project or department. */
  name: string;
  attempts: number;
  cpuHours: number;
  gpuHours: number;
  requestedHours: number;
  usedHours: number;
  requestedMemoryBytes: number;
  usedMemoryBytes: number;
}

export function usedFraction(used: number, requested: number): string | undefined {
  return requested ? `${Math.round((100 * used) / requested)}%` : undefined;
}

export interface SharePoint {
  at: number;
  shares: Share[];
}
