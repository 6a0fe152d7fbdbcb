// Everything that is counted over the jobs, and the priority that follows from it.
import type { Policy, Priority } from '../../model/policy';
import { Balance } from './balance';
import { Gauges } from './gauges';
import { History, type JobKind, TYPICAL_SECONDS } from './run-times';
import { Shares } from './shares';
import type { Asked, Contender, Holder } from './types';

const HALF_WAITING_MILLISECONDS = 86_400_000;

export const workOf = ({ cpus }: Asked, kind: JobKind): number => Math.round(cpus * kind.predictedSeconds);

export class Tally<Placed extends Holder> {
  readonly shares: Shares;
  readonly gauges: Gauges<Placed> = new Gauges();
  readonly balance: Balance = new Balance();
  private readonly histories = new Map<string, History>();

  constructor(policy: Policy) {
    this.shares = new Shares(policy);
  }

  historyOf(ownerId: string): History {
    let history = this.histories.get(ownerId);
    if (!history) {
      history = new History();
      this.histories.set(ownerId, history);
    }
    return history;
  }

  /** Counts a job in, or with -1 out. */
  count(job: Contender, sign: 1 | -1, now: number): void {
    this.shares.count(job, sign, now);
    if (!job.place) this.balance.noteQueued(sign * job.work);
  }

  /** The only way in which a true run time becomes known. */
  learn({ kind, spec }: Pick<Contender, 'kind' | 'spec'>, seconds: number): void {
    kind.learn(seconds, spec.timeSeconds !== undefined);
    this.balance.noteRun(seconds * 1000);
  }

  /** Fixes what priorities rest on, so that within a cycle they can only fall. */
  advance(now: number): void {
    this.shares.freeze(now);
    this.balance.advance(now, this.shares.placedCpus);
  }

  priority(job: Contender, now: number): Priority {
    const { account, ordering, spec } = job;
    const { shares, balance } = this;
    const posix = ordering === 'fifo' ? 0 : (spec.priority ?? 0);
    if (ordering === 'fifo' || ordering === 'priority')
      return { total: posix, posix, share: 0, functional: 0, override: 0, size: 0, waiting: 0, deadline: 0 };

    const { weights } = shares.policy;
    const isBalanced = ordering === 'balanced';
    const share = weights.share * (isBalanced ? account.project.relief + balance.userRelief(job) : account.relief);
    const functional = weights.functional * shares.functionalRelief(account);
    const { override } = account.project.rule;
    const size = isBalanced ? balance.sizePoints(job) : 0;
    const waited = Math.max(0, now - job.queuedAt);
    const waiting = isBalanced
      ? balance.waitingPoints(job)
      : (weights.waiting * waited) / (waited + HALF_WAITING_MILLISECONDS);
    const length = (spec.timeSeconds ?? TYPICAL_SECONDS) * 1000;
    const deadline =
      spec.deadline === undefined ? 0 : (weights.deadline * length) / Math.max(length, spec.deadline - now);
    const total = posix + share + functional + override + size + waiting + deadline;
    return { total, posix, share, functional, override, size, waiting, deadline };
  }
}
