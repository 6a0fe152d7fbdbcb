import { type Ad, evaluate, rankOf } from '../../classad';
import type { JobGroup } from './lens';
import { Vacancies } from './vacancies';

export interface Match {
  job: string;
  machine: string;
}

interface Job {
  id: string;
  ad: Ad;
  line: Line;
}

/** The waiting jobs of one group, oldest first. */
interface Line {
  group: JobGroup;
  /** Any of their ads. */
  ad: Ad;
  priority: number;
  jobs: Set<Job>;
  /** When they last found no free machine, on the clock of the vacancies. */
  stuckAt?: number;
}

/** Gives each waiting job a machine of its own. Between cycles, jobs and machines come, change and go. */
export class Matchmaker {
  private readonly vacancies = new Vacancies<string>();
  private readonly pool = this.vacancies.pool;
  private readonly jobs = new Map<string, Job>();
  private readonly lines = new Map<JobGroup, Line>();
  private groupedAt = this.pool.version;

  setMachine(id: string, ad: Ad): void {
    this.vacancies.open(id, ad);
  }

  removeMachine(id: string): void {
    this.vacancies.close(id);
  }

  /** A job that changes goes to the back. */
  setJob(id: string, ad: Ad): void {
    this.removeJob(id);
    this.regroup();
    const job = { id, ad, line: this.lineFor(ad) };
    this.jobs.set(id, job);
    job.line.jobs.add(job);
  }

  removeJob(id: string): void {
    const job = this.jobs.get(id);
    if (!job) return;
    this.jobs.delete(id);
    job.line.jobs.delete(job);
    if (!job.line.jobs.size) this.lines.delete(job.line.group);
  }

  /** Serves the groups by JobPrio, and then in the order they came. Jobs and machines that are matched are removed. */
  cycle(now: number): Match[] {
    this.regroup();
    const matches: Match[] = [];
    for (const line of [...this.lines.values()].sort((a, b) => b.priority - a.priority)) {
      const waiting = line.jobs.values();
      for (const { id: machine } of this.vacancies.search(line.ad, now, line.jobs.size, line.stuckAt)) {
        const job = (waiting.next().value as Job).id;
        matches.push({ job, machine });
        this.removeJob(job);
        this.removeMachine(machine);
      }
      if (!line.group.readsClock) line.stuckAt = this.vacancies.clock;
    }
    return matches;
  }

  private regroup(): void {
    if (this.groupedAt === this.pool.version) return;
    this.groupedAt = this.pool.version;
    this.lines.clear();
    for (const job of this.jobs.values()) {
      job.line = this.lineFor(job.ad);
      job.line.jobs.add(job);
    }
  }

  private lineFor(ad: Ad): Line {
    const group = this.pool.groupOf(ad);
    let line = this.lines.get(group);
    if (!line) {
      const jobPrio = ad.get('jobprio');
      line = { group, ad, priority: rankOf(jobPrio && evaluate(jobPrio, ad)), jobs: new Set() };
      this.lines.set(group, line);
    }
    return line;
  }
}
