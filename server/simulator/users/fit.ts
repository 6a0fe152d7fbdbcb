import { jobsByUser } from '../analysis/batches';
import { SiteClock, WEEK_HOURS, weeklyCounts } from '../analysis/rhythm';
import { replay } from '../replay';
import { simulate } from '../simulate';
import type { Trace, TraceJob } from '../types';
import { type Habits, LAYERS, type Layer } from './layers';

export interface UserModel {
  clock: SiteClock;
  users: Habits[];
  /** The trace's last submission. Nobody submits after it. */
  until: number;
}

export function fitUsers(trace: Trace, layers: readonly Layer[] = LAYERS): UserModel {
  const clock = new SiteClock(trace);
  const site = { clock, weekly: weeklyCounts(trace.jobs, clock).map((count) => count + 1) };
  const blank: Habits = { presence: Array(WEEK_HOURS).fill(1), batches: [], awaited: new Map(), thinkTimes: new Map() };
  const users = jobsByUser(withWaits(trace)).map((jobs) => {
    const evidence = { jobs, weekly: weeklyCounts(jobs, clock), site };
    const habits = { ...blank };
    for (const layer of layers) Object.assign(habits, layer(evidence, habits));
    return habits;
  });
  return { clock, users, until: trace.jobs.at(-1)?.submit ?? 0 };
}

/** Where the log lacks a wait, EASY's stands in. With none, every real wait would count as a hold-up. */
function withWaits({ jobs, processors }: Trace): TraceJob[] {
  if (jobs.every(({ loggedWait }) => loggedWait >= 0)) return jobs;
  const runs = simulate({ workload: replay(jobs), sites: [{ name: 'machine', processors }], policy: 'easy' });
  const waits = new Map(runs.map(({ job, start }) => [job, start - job.submit]));
  return jobs.map((job) => (job.loggedWait >= 0 ? job : { ...job, loggedWait: waits.get(job) ?? 0 }));
}
