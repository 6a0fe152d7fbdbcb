// Keeps a plan of the queue's head before the broker, while the policy asks for one. The cycle never waits for it.
import { once } from 'node:events';
import { Worker } from 'node:worker_threads';
import { heuristicPlan } from '../../broker/milp/heuristic';
import { turnsOf } from '../../broker/milp/rolling';
import type { Effort, Plan, Snapshot } from '../../broker/milp/types';
import { messageOf } from '../../model/errors';
import type { Objective } from '../../model/satisfaction';
import type { Context } from '../context';
import { Loop } from '../loop';
import type { Stations } from '../stations';

const EFFORT: Effort = { jobs: 8, seconds: 2 };
/** HiGHS looks at its clock only between steps, so the thread is ended after this. */
const LONGEST_MILLISECONDS = 15_000;
const APART_MILLISECONDS = 2000;
/** The same jobs are planned again after this, since they have grown later. */
const STALE_MILLISECONDS = 60_000;

export interface Task {
  snapshot: Snapshot;
  objective: Objective;
  effort: Effort;
}

export class Optimiser {
  private readonly loop = new Loop(() => this.replan());
  private readonly stopping = new AbortController();
  private last = { subject: '', at: 0 };
  private plannedAt = 0;

  constructor(
    private readonly context: Context,
    private readonly stations: Stations,
    private readonly onPlan: () => void,
  ) {}

  /** The queue or the policy has changed. */
  notice(): void {
    if (this.stations.policy.milp || this.last.subject) this.loop.wakeAt(this.last.at + APART_MILLISECONDS);
  }

  stop(): Promise<void> {
    this.stopping.abort();
    return this.loop.stop();
  }

  private async replan(): Promise<number | undefined> {
    const { broker } = this.context;
    const objective = this.stations.policy.milp;
    const now = Date.now();
    const snapshot = objective && broker.snapshot(now);
    const isWorthPlanning = snapshot && snapshot.jobs.length > 1;
    const subject = isWorthPlanning ? `${objective} ${snapshot.jobs.map(({ id }) => id).sort()}` : '';
    if (subject !== this.last.subject || now >= this.plannedAt + STALE_MILLISECONDS) {
      this.plannedAt = now;
      broker.apply({
        kind: 'plan',
        ...(isWorthPlanning ? await this.solveAside({ snapshot, objective, effort: EFFORT }) : { jobs: [] }),
      });
      this.onPlan();
    }
    this.last = { subject, at: Date.now() };
    return subject ? this.plannedAt + STALE_MILLISECONDS : undefined;
  }

  private async solveAside(task: Task): Promise<{ jobs: string[]; gap?: number }> {
    const { log } = this.context;
    const worker = new Worker(new URL('./milp.js', import.meta.url), { workerData: task });
    const timer = setTimeout(() => worker.emit('error', new Error('It took too long.')), LONGEST_MILLISECONDS);
    try {
      const [plan] = (await once(worker, 'message', { signal: this.stopping.signal })) as [Plan];
      if (plan.failure) throw new Error(plan.failure);
      return { jobs: turnsOf(plan), gap: plan.gap };
    } catch (error) {
      if (!this.stopping.signal.aborted)
        log.warn(`The MILP gave no plan, so the heuristic's is used: ${messageOf(error)}`);
      return { jobs: turnsOf({ starts: heuristicPlan(task.snapshot, task.objective) }) };
    } finally {
      clearTimeout(timer);
      await worker.terminate();
    }
  }
}
