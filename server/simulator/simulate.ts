// The virtual clock. It alone knows how long a job will run.
import TinyQueue from 'tinyqueue';
import { Clusters } from './clusters';
import { Machines } from './machines';
import { Planning } from './planning';
import type { Job, Scheduler } from './scheduler';
import type { Run, Scenario, TraceJob } from './types';

const PROGRESS_JOBS = 2048;

interface Ending {
  at: number;
  /** Of its start. */
  turn: number;
  isAtLimit: boolean;
  job: Job;
}

/** Sees no more than a policy does. Times are milliseconds, as in the broker. */
export interface Observer {
  /** The job is in the queue, and has not yet had a chance to start. */
  submitted(job: Job, scheduler: Scheduler, now: number): void;
  started(job: Job, now: number): void;
}

/** The workload's jobs, in the order in which they started. */
export function simulate(
  { workload, sites, policy, bindsEarly, onProgress, planner }: Scenario,
  observer?: Observer,
): Run[] {
  const submitted: TraceJob[] = [];
  const runs: Run[] = [];
  const endings = new TinyQueue<Ending>([], (a, b) => a.at - b.at || a.turn - b.turn);
  const background = sites
    .flatMap(({ background = [] }, home) => background.map((job) => ({ job, home })))
    .sort((a, b) => a.job.submit - b.job.submit)
    .reverse();
  let [now, started, ended] = [0, 0, 0];

  const onStart = (job: Job, site: number): void => {
    const traced = submitted[job.request.turn] as TraceJob;
    if (job.request.home === undefined) runs.push({ job: traced, start: now, site });
    observer?.started(job, now * 1000);
    endings.push({ at: now + traced.run, turn: started++, isAtLimit: traced.run >= traced.estimate, job });
  };
  const sizes = sites.map(({ processors }) => processors);
  const scheduler =
    background.length || bindsEarly
      ? new Clusters(sizes, policy, onStart, bindsEarly)
      : new Machines(sizes, policy, onStart);
  if (policy === 'milp' && !planner) throw new TypeError('The policy milp needs a planner.');
  const planning = policy === 'milp' && planner ? new Planning(scheduler, planner) : undefined;

  const submit = (job: TraceJob, home?: number): void => {
    const { width, estimate, user } = job;
    if (width > scheduler.balance.widest) throw new RangeError(`Job ${job.id} is wider than every site.`);
    const queued = scheduler.submit({ turn: submitted.push(job) - 1, width, estimate, user, home }, now * 1000);
    if (home === undefined) planning?.replan(now * 1000);
    observer?.submitted(queued, scheduler, now * 1000);
    scheduler.cycle(now * 1000);
  };
  const end = ({ job }: Ending): void => {
    scheduler.end(job, now * 1000);
    if (job.request.home !== undefined) return;
    workload.ended?.(submitted[job.request.turn] as TraceJob, now);
    if (++ended % PROGRESS_JOBS === 0) onProgress?.(ended);
  };
  const nextLocalAt = (): number => background.at(-1)?.job.submit ?? Infinity;

  for (;;) {
    now = Math.min(workload.nextAt(), nextLocalAt(), endings.peek()?.at ?? Infinity);
    if (now === Infinity) return runs;
    const due: Ending[] = [];
    while (endings.peek()?.at === now) due.push(endings.pop() as Ending);
    // A scheduler knows that a job at its limit is gone. Of other ends it hears after that second's submissions.
    for (const ending of due) if (ending.isAtLimit) end(ending);
    while (nextLocalAt() <= now) {
      const { job, home } = background.pop() as (typeof background)[number];
      submit(job, home);
    }
    while (workload.nextAt() <= now) submit(workload.take());
    for (const ending of due) {
      if (!ending.isAtLimit) end(ending);
      scheduler.cycle(now * 1000);
    }
  }
}
