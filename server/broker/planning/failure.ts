// What the loss of machines costs if the rest of the workflow is planned anew, and if all of it starts again.
import type { Algorithm } from '../../model/workflow';
import { planWorkflow } from './index';
import type { Plan, Platform, Progress, Task } from './types';

export interface Failure {
  machine: string;
  at: number;
}

export interface Recovery {
  plan: Plan;
  /** The tasks that had started and must run again, and the seconds that they had run. */
  repeatedTasks: number;
  lostSeconds: number;
}

export interface Outcomes {
  undisturbed: Plan;
  rescheduled: Recovery;
  restarted: Recovery;
}

/** What all the new plans of one kind may spend together. */
const EFFORT = 0.25;

type Keep = (plan: Plan, failure: Failure) => Pick<Progress, 'fixed' | 'previous'>;

const keepNothing: Keep = () => ({ fixed: [] });
const keepSurvivors: Keep = ({ tasks }, { machine, at }) => ({
  fixed: tasks.filter((slot) => slot.end <= at || (slot.start < at && slot.machine !== machine)),
  previous: tasks,
});

export function planFailures(
  tasks: readonly Task[],
  platform: Platform,
  algorithm: Algorithm,
  failures: readonly Failure[],
): Outcomes {
  const undisturbed = planWorkflow(tasks, platform, { algorithm });
  const recover = (keep: Keep): Recovery => {
    const recovery = { plan: undisturbed, repeatedTasks: 0, lostSeconds: 0 };
    const lost: string[] = [];
    for (const failure of failures.toSorted((a, b) => a.at - b.at)) {
      if (failure.at >= recovery.plan.makespan) break;
      lost.push(failure.machine);
      const progress = { ...keep(recovery.plan, failure), now: failure.at, lost };
      const kept = new Set(progress.fixed);
      for (const slot of recovery.plan.tasks) {
        if (slot.start >= failure.at || kept.has(slot)) continue;
        recovery.repeatedTasks++;
        recovery.lostSeconds += Math.min(slot.end, failure.at) - slot.start;
      }
      recovery.plan = planWorkflow(tasks, platform, { algorithm, progress, effort: EFFORT / failures.length });
    }
    return recovery;
  };
  return { undisturbed, rescheduled: recover(keepSurvivors), restarted: recover(keepNothing) };
}
