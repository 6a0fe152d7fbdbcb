import type { Highs } from 'highs';
import { messageOf } from '../../model/errors';
import type { Objective } from '../../model/satisfaction';
import { formulate } from './formulation';
import { costOf, heuristicPlan, placeInOrder, startsAlone } from './heuristic';
import type { Effort, Plan, Snapshot, Start } from './types';

export type Solver = Pick<Highs, 'withModel'>;

const FEASIBLE = 2;
/** What rounding inside the solver may add to a bound, in jobs or seconds. Costs are whole numbers. */
const TOLERANCE = 0.05;

const OPTIONS = {
  output_flag: false,
  mip_rel_gap: 0,
  mip_feasibility_tolerance: 1e-8,
  // On programs this small, its own heuristics and restarts take nine tenths of the time and find nothing more.
  mip_heuristic_effort: 0,
  mip_heuristic_run_feasibility_jump: false,
  mip_heuristic_run_rins: false,
  mip_heuristic_run_rens: false,
  mip_heuristic_run_root_reduced_cost: false,
  mip_allow_restart: false,
  mip_detect_symmetry: false,
};

export async function loadSolver(): Promise<Solver> {
  return (await import('highs')).default();
}

/** Never worse than the heuristic's plan, which stands if the solver finds no better one in time, or fails. */
export function solve(solver: Solver, snapshot: Snapshot, objective: Objective, effort: Effort): Plan {
  const { machines } = snapshot;
  const known = heuristicPlan(snapshot, objective);
  const heuristicCost = costOf(known, objective);
  const planOf = (starts: Start[], bound: number): Plan => {
    const cost = costOf(starts, objective);
    const source = starts === known ? 'heuristic' : 'solver';
    return { starts, cost, heuristicCost, bound, gap: cost && (cost - bound) / cost, source };
  };

  // The solver gets the jobs that start first, of those that it could help. The others cost at least what they do alone.
  const alone = startsAlone(snapshot);
  const lost = new Set(
    alone.filter((start) => objective === 'late' && costOf([start], objective)).map(({ job }) => job),
  );
  const window = known.filter(({ job }) => !lost.has(job)).slice(0, effort.jobs);
  const inWindow = new Set(window.map(({ job }) => job));
  const leastOfRest = costOf(
    alone.filter(({ job }) => !inWindow.has(job)),
    objective,
  );
  const [least, ceiling] = [costOf(alone, objective), costOf(window, objective)];
  if (ceiling + leastOfRest === least) return planOf(known, least);

  try {
    const { starts, bound } = optimise(solver, { machines, jobs: [...inWindow] }, objective, ceiling, effort);
    // Placing the jobs again in the solver's order delays none, and rids their starts of its rounding.
    const pinned = new Map(
      starts.sort((a, b) => a.at - b.at).map(({ job, machine }) => [{ ...job, machines: [machine] }, job]),
    );
    const arranged = new Set(pinned.values());
    const rest = known.map(({ job }) => job).filter((job) => !arranged.has(job));
    const found = placeInOrder(machines, [...pinned.keys(), ...rest], objective === 'late').map((start) => ({
      ...start,
      job: pinned.get(start.job) ?? start.job,
    }));
    const isBetter = starts.length > 0 && costOf(found, objective) < heuristicCost;
    return planOf(isBetter ? found : known, Math.max(least, bound + leastOfRest));
  } catch (error) {
    return { ...planOf(known, least), failure: messageOf(error) };
  }
}

function optimise(
  solver: Solver,
  snapshot: Snapshot,
  objective: Objective,
  ceiling: number,
  { nodes, seconds }: Effort,
): { starts: Start[]; bound: number } {
  const { program, unit, startsOf } = formulate(snapshot, objective, ceiling);
  return solver.withModel(program.toModel(), (model) => {
    model.options.set({
      ...OPTIONS,
      ...(nodes !== undefined && { mip_max_nodes: nodes }),
      ...(seconds !== undefined && { time_limit: seconds }),
    });
    model.run();
    const hasPlan = model.info.get('primal_solution_status') === FEASIBLE;
    const bound = Math.ceil(Number(model.info.get('mip_dual_bound')) * unit - TOLERANCE);
    return { starts: hasPlan ? startsOf(model.getSolution().colValue) : [], bound: bound <= ceiling ? bound : 0 };
  });
}
