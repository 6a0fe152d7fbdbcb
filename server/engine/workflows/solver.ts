import { once } from 'node:events';
import { Worker } from 'node:worker_threads';
import pLimit from 'p-limit';
import { sum } from '../../model/lists';
import { type Problem, type Solution, solve } from './problem';

/** Up to this many jobs and edges, a plan takes less time than starting a thread. */
const SMALL = 300;
const EFFORT = { small: 0.01, large: 0.3 };

const inTurn = pLimit(2);

/** Never keeps the engine's thread for long. */
export async function solveAside(problem: Problem): Promise<Solution> {
  const size = sum(problem.tasks, ({ jobs, after }) => jobs + after.length);
  if (size <= SMALL) return solve({ ...problem, effort: EFFORT.small });
  return inTurn(async () => {
    const workerData: Problem = { ...problem, effort: EFFORT.large };
    const [solution] = await once(new Worker(new URL('./planner.js', import.meta.url), { workerData }), 'message');
    return solution as Solution;
  });
}
