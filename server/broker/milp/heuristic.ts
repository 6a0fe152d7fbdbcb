// Plans made by placing jobs one after another, each at its earliest start.
import { sum } from '../../model/lists';
import type { Objective } from '../../model/satisfaction';
import { Profile } from './profile';
import type { Machine, QueuedJob, Snapshot, Start } from './types';

export function costOf(starts: Start[], objective: Objective): number {
  return sum(starts, ({ job, at }) => (at <= job.dueSeconds ? 0 : objective === 'late' ? 1 : at - job.dueSeconds));
}

function earliestStart(job: QueuedJob, profiles: Profile[]): Start {
  return job.machines
    .map((machine) => ({ job, machine, at: (profiles[machine] as Profile).earliest(job.cpus, job.seconds) }))
    .reduce((best, start) => (start.at < best.at ? start : best));
}

/** Where each job would start if no other waited. */
export function startsAlone({ machines, jobs }: Snapshot): Start[] {
  const profiles = machines.map((machine) => new Profile(machine));
  return jobs.map((job) => earliestStart(job, profiles));
}

/** With `lateLast`, a job that would be late anyway takes no room from those after it. Earliest first. */
export function placeInOrder(machines: Machine[], order: QueuedJob[], lateLast = false): Start[] {
  const profiles = machines.map((machine) => new Profile(machine));
  const starts: Start[] = [];
  const tryToPlace = (job: QueuedJob, latest: number): boolean => {
    const start = earliestStart(job, profiles);
    if (start.at > latest) return false;
    profiles[start.machine]?.take(start.at, job.cpus, job.seconds);
    starts.push(start);
    return true;
  };
  const late = order.filter((job) => !tryToPlace(job, lateLast ? job.dueSeconds : Infinity));
  for (const job of late) tryToPlace(job, Infinity);
  return starts.sort((a, b) => a.at - b.at);
}

const ORDERS: ((job: QueuedJob) => number)[] = [
  () => 0,
  ({ dueSeconds }) => dueSeconds,
  ({ cpus, seconds }) => cpus * seconds,
  ({ dueSeconds, seconds }) => Math.max(0, dueSeconds) + seconds,
];

/** The best of a few orders. The queue's own wins a tie. */
export function heuristicPlan({ machines, jobs }: Snapshot, objective: Objective): Start[] {
  return ORDERS.map((key) => jobs.toSorted((a, b) => key(a) - key(b)))
    .map((order) => placeInOrder(machines, order, objective === 'late'))
    .reduce((best, starts) => (costOf(starts, objective) < costOf(best, objective) ? starts : best));
}
