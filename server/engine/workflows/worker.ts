// The thread that makes one large plan.
import { parentPort, workerData } from 'node:worker_threads';
import { type Problem, solve } from './problem';

parentPort?.postMessage(solve(workerData as Problem));
