import type { Priority } from './policy';
import { counted } from './units';
import { describeWait, type Wait } from './wait';

export interface Check {
  what: string;
  needed: string;
  offered: string;
  ok: boolean;
  /** The failure as a sentence, where "needs ...; has ..." would not make one. */
  objection?: string;
}

/**
 * `now`: has room. `later`: fits, but is busy. `unavailable`: fits, but is drained, silent, paused or waits for a
 * login. `never`: a check fails.
 */
export type TargetVerdict = 'now' | 'later' | 'unavailable' | 'never';

export interface TargetRow {
  resource: string;
  /** The partition. */
  target: string;
  verdict: TargetVerdict;
  /** The verdict as a short sentence. */
  reason: string;
  checks: Check[];
  /** The value of the job's own Rank, which comes before the score. */
  rank?: number;
  /** Absent where the job cannot run, or where a rule and not the load decides when it starts. */
  wait?: Wait;
  /** Expected seconds until the job would finish here. The lowest wins. Absent where it cannot run. */
  score?: number;
  /** When the load was measured, in epoch milliseconds. */
  measuredAt?: number;
  /** In a preview: the file that the target would receive. */
  script?: string;
}

export interface Explanation {
  summary: string;
  /** False when no registered resource could ever run the job. */
  runnable: boolean;
  /** Best first. */
  rows: TargetRow[];
  /** Machines that have no row, since there are too many. */
  omitted?: number;
  priority?: Priority;
  /** Where the job is expected to start, and after how long. */
  start?: Pick<TargetRow, 'resource' | 'target'> & { wait: Wait };
  /** The jobs that the broker serves before this one. Absent once it has a place, and far down a long queue. */
  ahead?: number;
  /** Its turn in the MILP's plan, from 1. The gap is absent when the solver gave no answer. */
  planned?: { turn: number; gap?: number };
  /** For a wide job: the latest start that smaller jobs may cause, in epoch milliseconds. */
  reservedStart?: number;
  /** For a job that matches nothing: how many targets each clause leaves, and the smallest changes that would match. */
  analysis?: { targets: number; clauses: { text: string; alone: number; remaining: number }[]; suggestions: string[] };
}

export function targetName(resource: string, partition: string | undefined): string {
  return partition && partition !== resource ? `${resource} (${partition})` : resource;
}

export const formatGap = (gap: number): string => (gap ? `${Math.ceil(gap * 1000) / 10}%` : '0% (optimal)');

export type Prospects = Pick<Explanation, 'start' | 'ahead' | 'planned'>;

/** Empty when there is nothing to tell. */
export function describeStart({ start, ahead, planned }: Prospects): string {
  const gap = planned?.gap === undefined ? 'by the heuristic' : `whose gap is ${formatGap(planned.gap)}`;
  return [
    start && `Expected to start on ${targetName(start.resource, start.target)} ${describeWait(start.wait)}.`,
    ahead && `The broker serves ${counted(ahead, 'job')} before it.`,
    planned && `It is number ${planned.turn} in the MILP's plan, ${gap}.`,
  ]
    .filter(Boolean)
    .join(' ');
}
