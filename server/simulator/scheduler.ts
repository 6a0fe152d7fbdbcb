// The broker's queueing on sites that differ only in size, so that no ads need to be matched.
import { type Batch, Lines, type Server } from '../broker/queueing/lines';
import type { History } from '../broker/queueing/run-times';
import type { Account } from '../broker/queueing/shares';
import { Tally, workOf } from '../broker/queueing/tally';
import type { Claim, Contender, Holder } from '../broker/queueing/types';
import { DEFAULT_POLICY, type Ordering } from '../model/policy';
import type { PolicyName, Request } from './types';

/** A batch of one job. */
export interface Job extends Contender, Batch {
  request: Request;
  first: Job;
  claims: Claim[];
  site: number;
}

type Placed = Job & Holder;

export type OnStart = (job: Job, site: number) => void;

const ORDERINGS: Record<PolicyName, Ordering> = {
  balanced: 'balanced',
  milp: 'balanced',
  easy: 'fifo',
  fcfs: 'fifo',
  tickets: 'tickets',
  functional: 'tickets',
};

/** The queue, and what is counted over it. Times are milliseconds, as in the broker. */
export abstract class Scheduler extends Tally<Placed> implements Server<Job> {
  readonly lines: Lines<Job> = new Lines(this);
  protected now = 0;
  private submissions = 0;
  private readonly users = new Map<number, { account: Account; history: History }>();

  constructor(
    readonly sizes: number[],
    protected readonly policy: PolicyName,
  ) {
    super({ ...DEFAULT_POLICY, weights: { ...DEFAULT_POLICY.weights, ...(policy === 'functional' && { share: 0 }) } });
    this.balance.widest = Math.max(...sizes);
  }

  abstract isHopeful(job: Job): boolean;
  abstract serve(job: Job): boolean;
  abstract cycle(now: number): void;
  abstract runningAt(site: number): Job[];

  /** The jobs that have been promised a start. */
  reserved(): Job[] {
    return [];
  }

  submit(request: Request, now: number): Job {
    const { account, history } = this.userOf(request.user);
    const spec = { cpus: request.width, timeSeconds: request.estimate };
    const kind = history.kindOf(spec);
    const job: Job = {
      id: `${request.turn}`,
      submission: this.submissions++,
      spec,
      queuedAt: now,
      ordering: ORDERINGS[this.policy],
      account,
      kind,
      work: workOf(spec, kind),
      place: undefined,
      request,
      first: undefined as never,
      claims: NONE,
      site: -1,
      line: undefined,
      points: 0,
    };
    job.first = job;
    this.count(job, 1, now);
    this.lines.add(job, account);
    return job;
  }

  /** Takes a job away, whether it has a place or not. */
  remove(job: Job, now: number): void {
    this.count(job, -1, now);
    if (job.line) this.lines.remove(job);
    else this.gauges.remove(job as Placed);
  }

  end(job: Job, now: number): void {
    this.remove(job, now);
    this.learn(job, (now - (job.place?.startedAt ?? now)) / 1000);
  }

  protected put(job: Job, site: number, claims: Claim[], startedAt?: number): void {
    this.remove(job, this.now);
    job.site = site;
    job.claims = claims;
    job.place = { startedAt };
    this.count(job, 1, this.now);
    this.gauges.add(job as Placed);
  }

  private userOf(user: number): { account: Account; history: History } {
    let known = this.users.get(user);
    if (!known) {
      // Where shares do not count, all jobs stand in one line. Functional tickets belong to projects.
      const name = ORDERINGS[this.policy] === 'fifo' ? '' : `${user}`;
      const account = this.shares.accountOf(name, this.policy === 'functional' ? name : undefined);
      if (this.policy === 'functional') account.project.rule.functional = 1;
      known = { account, history: this.historyOf(`${user}`) };
      this.users.set(user, known);
    }
    return known;
  }
}

const NONE: Claim[] = [];
