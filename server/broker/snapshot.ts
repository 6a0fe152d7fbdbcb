// The head of the live queue, as the MILP takes it.
import { isUsable } from './catalogue';
import { matchesOf } from './explain';
import { workOf } from './forecast/outlook';
import type { Grid } from './grid';
import { obtain } from './matching/obtain';
import { HEAD, machineOf, queuedJobOf } from './milp/rolling';
import type { Snapshot } from './milp/types';
import { queueOf, workAt } from './outlooks';
import type { Target } from './target';

/** The program grows with each job's choices. */
const TARGETS_PER_JOB = 3;

/** An array stands in it as one job. Jobs that a limit or a closed queue holds back are left out. */
export function snapshotOf(grid: Grid): Snapshot {
  const { ledger, now } = grid;
  const indices = new Map<Target, number>();
  const jobs = queueOf(grid)
    .map(({ first }) => first)
    .filter((job) => job.ordering === 'balanced' && !grid.isHeldBack(job))
    .slice(0, HEAD.planned)
    .flatMap((job) => {
      const machines = matchesOf(grid.shapeOf(job), grid, TARGETS_PER_JOB)
        .filter((match) => isUsable(match) && !grid.policyBarrier(job, match.target))
        .slice(0, TARGETS_PER_JOB)
        .map(({ target }) => obtain(indices, target, () => indices.size));
      return machines.length ? queuedJobOf(job, machines, ledger.rules.policy.patience, now) : [];
    });
  const machines = Array.from(indices.keys(), (target) => {
    const { running, pending, own } = workAt(target, grid);
    return machineOf(target.login.resource.name, target.cpus, [
      ...running,
      ...pending,
      ...own.map((job) => ({ ...workOf(job, now), ageSeconds: 0 })),
    ]);
  });
  return { machines, jobs };
}
