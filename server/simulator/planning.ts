// The policy `milp`. Its effort is counted in work and never in time, so that a run is repeatable.
import { workOf } from '../broker/forecast/outlook';
import { heuristicPlan } from '../broker/milp/heuristic';
import { HEAD, machineOf, queuedJobOf, turnsOf } from '../broker/milp/rolling';
import { loadSolver, solve } from '../broker/milp/solve';
import { DEFAULT_PATIENCE } from '../model/satisfaction';
import type { Scheduler } from './scheduler';
import type { Planner, PolicyName } from './types';

const EFFORT = { jobs: 6, nodes: 50 };
/** The solver takes a hundred times as long as the heuristic, which makes the plans in between. */
const PLANS_PER_SOLVE = 50;

/** Loads HiGHS only if one of the policies needs it. */
export async function plannerFor(
  policies: readonly PolicyName[],
  settings?: Omit<Planner, 'solver'>,
): Promise<Planner | undefined> {
  return policies.includes('milp') ? { ...settings, solver: await loadSolver() } : undefined;
}

export class Planning {
  private sinceSolve = PLANS_PER_SOLVE;

  constructor(
    private readonly scheduler: Scheduler,
    private readonly planner: Planner,
  ) {}

  /** `now` is in the broker's milliseconds. */
  replan(now: number): void {
    const { scheduler } = this;
    const { solver, objective = 'tardiness', patience = DEFAULT_PATIENCE } = this.planner;
    const { sizes, lines } = scheduler;
    const queue = lines.inOrder(now, HEAD.planned);
    if (queue.length < 2) return;
    const wideEnough = (cpus: number): number[] => sizes.flatMap((size, site) => (size >= cpus ? site : []));
    const snapshot = {
      machines: sizes.map((cpus, site) =>
        machineOf(
          `${site}`,
          cpus,
          scheduler.runningAt(site).map((job) => workOf(job, now)),
        ),
      ),
      jobs: queue.map((job) => queuedJobOf(job, wideEnough(job.spec.cpus), patience, now)),
    };
    const isSolved = ++this.sinceSolve >= PLANS_PER_SOLVE;
    if (isSolved) this.sinceSolve = 0;
    lines.follow(
      turnsOf(isSolved ? solve(solver, snapshot, objective, EFFORT) : { starts: heuristicPlan(snapshot, objective) }),
    );
  }
}
