// What the broker learns from how sites have behaved. It is learned afresh after a restart.
import { sum } from '../model/lists';
import type { Target } from './target';
import type { Login } from './types';

/** Where a site states no limit, we still keep no more than this at it. */
const DEFAULT_MAX_JOBS = 5000;
const CEILING_GROWTH = { factor: 1.25, everyMilliseconds: 30_000 };
const FAILURES_BEFORE_PAUSE = 3;

interface Tally {
  successes: number;
  /** Since its last success. */
  quickFailures: number;
}

const targetKey = ({ login, partition }: Target): string => `${login.id} ${partition.name}`;

export class Experience {
  private readonly ceilings = new Map<number, { jobs: number; at: number }>();
  private readonly records = new Map<number, Map<string, Tally>>();
  private readonly idleSince = new Map<string, number>();

  /** Halving finds an unstated limit in a few tries. */
  noteBusy(login: number, live: number, refused: number, at: number): void {
    this.ceilings.set(login, { jobs: live + Math.floor(refused / 2), at });
  }

  /** The most jobs to have at a login. A learned limit is tried again slowly, since others' jobs may have caused it. */
  ceiling(login: Login, now: number): number {
    const stated = login.settings.maxJobs ?? DEFAULT_MAX_JOBS;
    const learned = this.ceilings.get(login.id);
    if (!learned) return stated;
    const steps = Math.floor((now - learned.at) / CEILING_GROWTH.everyMilliseconds);
    return Math.min(stated, Math.ceil(learned.jobs * CEILING_GROWTH.factor ** steps) + steps);
  }

  noteResult(submission: number, resource: string, result: 'success' | 'quickFailure'): void {
    const records = this.records.get(submission) ?? new Map<string, Tally>();
    const { successes = 0, quickFailures = 0 } = records.get(resource) ?? {};
    const record =
      result === 'success'
        ? { successes: successes + 1, quickFailures: 0 }
        : { successes, quickFailures: quickFailures + 1 };
    this.records.set(submission, records.set(resource, record));
  }

  hasFailures(submission: number): boolean {
    return [...(this.records.get(submission)?.values() ?? [])].some(({ quickFailures }) => quickFailures);
  }

  forget(submission: number): void {
    this.records.delete(submission);
  }

  /** Whether an array's jobs keep failing at once here, while they succeed or keep running at another resource. */
  isPaused(submission: number, resource: string, runningAt: () => string[]): boolean {
    const records = this.records.get(submission);
    const isFailing = (name: string): boolean => (records?.get(name)?.quickFailures ?? 0) >= FAILURES_BEFORE_PAUSE;
    if (!records || !isFailing(resource)) return false;
    const succeededAt = [...records].filter(([, { successes }]) => successes).map(([name]) => name);
    return [...succeededAt, ...runningAt()].some((name) => !isFailing(name));
  }

  noteSurvey(targets: Target[]): void {
    for (const target of targets) {
      const key = targetKey(target);
      const free = sum(target.nodes, (node) => (node.up ? node.freeCpus : 0));
      if (free <= target.partition.pendingCpus) this.idleSince.delete(key);
      else if (!this.idleSince.has(key)) this.idleSince.set(key, target.login.surveyedAt);
    }
  }

  forgetTargets(targets: Target[]): void {
    for (const target of targets) this.idleSince.delete(targetKey(target));
  }

  /** For how long every survey has shown cpus to spare. */
  idleMilliseconds(target: Target): number {
    return target.login.surveyedAt - (this.idleSince.get(targetKey(target)) ?? Infinity);
  }
}
