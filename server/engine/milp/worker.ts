// The thread that solves one snapshot.
import { parentPort, workerData } from 'node:worker_threads';
import { loadSolver, solve } from '../../broker/milp/solve';
import type { Task } from './optimiser';

const { snapshot, objective, effort } = workerData as Task;
parentPort?.postMessage(solve(await loadSolver(), snapshot, objective, effort));
