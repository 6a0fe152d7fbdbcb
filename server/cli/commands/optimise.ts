import { readSnapshot } from '../../broker/milp/snapshot-file';
import { loadSolver, solve } from '../../broker/milp/solve';
import { formatGap } from '../../model/explanation';
import type { Objective } from '../../model/satisfaction';
import { counted, exactDuration } from '../../model/units';
import { readUserFile } from '../files';
import { facts, type JsonOption, print, table, tell } from '../output';

interface Options extends JsonOption {
  objective: Objective;
  seconds: number;
  window: number;
}

export async function optimise(file: string, options: Options): Promise<void> {
  const { objective, seconds, window } = options;
  const snapshot = readSnapshot(await readUserFile(file), file);
  const { starts, failure, ...figures } = solve(await loadSolver(), snapshot, objective, { jobs: window, seconds });
  if (failure) tell(`The solver failed, so this is the heuristic's plan: ${failure}`);
  const jobs = starts.map(({ job, machine, at }) => ({
    id: job.id,
    machine: snapshot.machines[machine]?.name,
    start: at,
    tardiness: Math.max(0, at - job.dueSeconds),
  }));
  const amount = (cost: number): string => (objective === 'late' ? counted(cost, 'job') : exactDuration(cost));
  print(options, { objective, ...figures, jobs }, ({ cost, heuristicCost, bound, gap, source }) => {
    const rows = jobs.map(({ id, machine, start, tardiness }) => [
      id,
      machine,
      exactDuration(start),
      tardiness ? exactDuration(tardiness) : undefined,
    ]);
    const summary = facts({
      [objective === 'late' ? 'Late' : 'Tardiness']: `${amount(cost)}, by the ${source}`,
      Heuristic: amount(heuristicCost),
      'Lower bound': amount(bound),
      Gap: formatGap(gap),
    });
    return `${table([['JOB', 'MACHINE', 'STARTS IN', 'LATE BY'], ...rows])}\n\n${summary}`;
  });
}
