import { type Ad, evaluate, rankOf } from '../../classad';
import type { JobGroup } from './lens';
import { Pool } from './pool';

export interface Match {
  job: string;
  machine: string;
}

/** The waiting jobs of one group, oldest first. */
interface Line {
  group: JobGroup;
  /** Any of their ads. */
  ad: Ad;
  priority: number;
  jobs: Set<string>;
  /** Whether the last cycle left no free machine for them. */
  isStuck: boolean;
}

/** Gives each waiting job a machine of its own. Between cycles, jobs and machines come, change and go. */
export class Matchmaker {
  private readonly pool = new Pool<string>();
  private readonly changedMachines = new Set<string>();
  private readonly jobs = new Map<string, Ad>();
  private readonly arrivals = new Set<string>();
  private readonly lines = new Map<JobGroup, Line>();
  private readonly lineOf = new Map<string, Line>();
  private poolVersion = 0;

  setMachine(id: string, ad: Ad): void {
    this.pool.set(id, ad);
    this.changedMachines.add(id);
  }

  removeMachine(id: string): void {
    this.pool.delete(id);
    this.changedMachines.delete(id);
  }

  /** A job that changes goes to the back. */
  setJob(id: string, ad: Ad): void {
    this.removeJob(id);
    this.jobs.set(id, ad);
    this.arrivals.add(id);
  }

  removeJob(id: string): void {
    if (!this.jobs.delete(id)) return;
    this.arrivals.delete(id);
    const line = this.lineOf.get(id);
    this.lineOf.delete(id);
    if (line?.jobs.delete(id) && !line.jobs.size) this.lines.delete(line.group);
  }

  /** Serves the groups by JobPrio, and then in the order they came. Jobs and machines that are matched are removed. */
  cycle(now: number): Match[] {
    this.lineUp(now);
    const matches: Match[] = [];
    const isOpen = (line: Line): boolean => !line.isStuck || line.group.readsClock;
    const due = [...this.lines.values()].filter((line) => isOpen(line) || this.changedMachines.size);
    for (const line of due.sort((a, b) => b.priority - a.priority)) {
      const among = isOpen(line) ? undefined : this.changedMachines;
      const offers = this.pool.matches(line.ad, now, { limit: line.jobs.size, among });
      const waiting = line.jobs.values();
      for (const { id: machine } of offers) {
        const job = waiting.next().value as string;
        matches.push({ job, machine });
        this.removeJob(job);
        this.removeMachine(machine);
      }
      line.isStuck = true;
    }
    this.changedMachines.clear();
    return matches;
  }

  private lineUp(now: number): void {
    const isOutdated = this.poolVersion !== this.pool.version;
    if (isOutdated) this.lines.clear();
    this.poolVersion = this.pool.version;
    for (const id of isOutdated ? this.jobs.keys() : this.arrivals) {
      const ad = this.jobs.get(id) as Ad;
      const group = this.pool.groupOf(ad);
      const line = this.lines.get(group) ?? this.openLine(group, ad, now);
      line.jobs.add(id);
      this.lineOf.set(id, line);
    }
    this.arrivals.clear();
  }

  private openLine(group: JobGroup, ad: Ad, now: number): Line {
    const jobPrio = ad.get('jobprio');
    const priority = rankOf(jobPrio && evaluate(jobPrio, ad, undefined, { now }));
    const line = { group, ad, priority, jobs: new Set<string>(), isStuck: false };
    this.lines.set(group, line);
    return line;
  }
}
