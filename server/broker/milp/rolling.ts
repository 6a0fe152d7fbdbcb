// The MILP as a policy: the head of the queue is planned again as jobs arrive, and the plan's first jobs go first.
import { acceptableWait, type Patience } from '../../model/satisfaction';
import { grouped, type Work, workOf } from '../forecast/outlook';
import type { Contender } from '../queueing/types';
import type { Machine, Plan, QueuedJob } from './types';

/** The jobs in a snapshot, and those of them that get a turn. */
export const HEAD = { planned: 20, turns: 8 };
/** Each moment at which cpus come free costs the solver a choice for every job. */
const RELEASES = 6;

export function machineOf(name: string, cpus: number, running: Work[]): Machine {
  const groups = grouped(running, RELEASES).map((group) => ({ cpus: group.cpus, seconds: Math.ceil(group.end) }));
  return { name, cpus, running: groups };
}

/** Its length is the predicted one. `now` is in the broker's milliseconds. */
export function queuedJobOf(job: Contender, machines: number[], patience: Patience, now: number): QueuedJob {
  const { cpus, predictedSeconds, ageSeconds } = workOf(job, now);
  const acceptable = acceptableWait(patience, predictedSeconds, job.spec.acceptableWaitSeconds);
  return {
    id: job.id,
    cpus,
    seconds: Math.ceil(predictedSeconds),
    dueSeconds: Math.floor(acceptable - ageSeconds),
    machines,
  };
}

export const turnsOf = ({ starts }: Pick<Plan, 'starts'>): string[] =>
  starts.slice(0, HEAD.turns).map(({ job }) => job.id);
