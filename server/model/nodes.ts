import type { Cause } from './states';

/** What every user may see of an attempt on a node. A job on several nodes counts for its first. */
export interface NodeAttempt {
  job: string;
  name: string;
  owner: string;
  node: string | null;
  startedAt: number | null;
  endedAt: number | null;
  cause: Cause | null;
}
