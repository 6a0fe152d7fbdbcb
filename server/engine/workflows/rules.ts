// When watching a workflow, and changing its plan, is worth what it costs. Durations are seconds.
import type { WorkflowPlan } from '../../model/workflow';

const ROUTINE_CHECK_SECONDS = 60;
export const SHORTEST_CHECK_SECONDS = 5;
const CRITICAL_FACTOR = 4;
const MOVING = { seconds: 2, share: 0.05 };
const LATE = { seconds: 5, factor: 2 };

/** A check loads the resource, so it is frequent only where a loss is likely or dear. */
export function checkPeriod(isCritical: boolean, losses: number): number {
  return Math.max(SHORTEST_CHECK_SECONDS, ROUTINE_CHECK_SECONDS / (isCritical ? CRITICAL_FACTOR : 1) / (1 + losses));
}

/** Not while it is expected to end before the earliest check, and has not proved that wrong. */
export function isWorthWatching(plan: Pick<WorkflowPlan, 'at' | 'makespanSeconds'> | undefined, now: number): boolean {
  return plan !== undefined && Math.max(plan.makespanSeconds, (now - plan.at) / 1000) > SHORTEST_CHECK_SECONDS;
}

/** Beside the transfers, which a plan includes: sending jobs again, and a margin for wrong estimates. */
export function movingCost(secondsLeft: number): number {
  return MOVING.seconds + MOVING.share * secondsLeft;
}

export function isLate(seconds: number, expected: number): boolean {
  return seconds > LATE.factor * expected + LATE.seconds;
}
