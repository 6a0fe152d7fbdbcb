// Makes studies one at a time, each in a process of its own, so that none can slow or crash the server.
import { fork } from 'node:child_process';
import { once } from 'node:events';
import { constants, setPriority } from 'node:os';
import pLimit from 'p-limit';
import { LIMITS } from '../../model/limits';
import { formatDuration, formatSize, MiB } from '../../model/units';
import type { StudyNews, StudyOrder } from '../../simulator/study';
import type { Database } from '../../store/database';
import { reportSimulation, type SimulationReport } from '../../store/simulations';

const REPORT_MILLISECONDS = 1000;

const inTurn = pLimit(1);

/** A cancellation arrives through the store, so it may be given to any server on the database. */
export async function runSimulation(db: Database, id: number, order: StudyOrder): Promise<void> {
  const unwanted = new AbortController();
  let progress = 0;
  async function report(news: SimulationReport): Promise<void> {
    try {
      if (!(await reportSimulation(db, id, news))) unwanted.abort();
    } catch (error) {
      console.error(`Cannot record simulation ${id}:`, error);
    }
  }

  const timer = setInterval(() => report({ progress }), REPORT_MILLISECONDS).unref();
  const end = await inTurn(async () => {
    await report({ state: 'running' });
    unwanted.signal.throwIfAborted();
    return inProcess(order, unwanted.signal, (done) => {
      progress = done;
    });
  }).catch((error): SimulationReport => {
    if (!unwanted.signal.aborted) console.error(`Simulation ${id} failed:`, error);
    return failure('The simulation could not be run. The log of the server has the details.');
  });
  clearInterval(timer);
  await report(end);
}

const failure = (error: string): SimulationReport => ({ state: 'failed', error });

async function inProcess(
  order: StudyOrder,
  signal: AbortSignal,
  onProgress: (done: number) => void,
): Promise<SimulationReport> {
  const program = process.env.GRIDBROKER_SIMULATOR;
  if (!program) throw new Error('only "gridbroker serve" can run simulations');
  const child = fork(program, [JSON.stringify(order)], {
    execArgv: [`--max-old-space-size=${LIMITS.simulationBytes / MiB}`],
    stdio: ['ignore', 2, 2, 'ipc'],
    timeout: LIMITS.simulationSeconds * 1000,
    killSignal: 'SIGKILL',
    signal,
  });
  if (child.pid) setPriority(child.pid, constants.priority.PRIORITY_BELOW_NORMAL);
  let end: SimulationReport | undefined;
  child.on('message', (news: StudyNews) => {
    if ('progress' in news) onProgress(news.progress);
    else end = 'error' in news ? failure(news.error) : { state: 'succeeded', progress: 1, ...news };
  });
  await once(child, 'close');
  if (end) return end;
  if (child.killed) {
    return failure(`It took more than ${formatDuration(LIMITS.simulationSeconds)}. Choose fewer policies or runs.`);
  }
  if (child.signalCode === 'SIGABRT')
    return failure(`It needs more than ${formatSize(LIMITS.simulationBytes)} of memory.`);
  throw new Error(`its process ended with ${child.signalCode ?? `status ${child.exitCode}`}`);
}
