// Who has had how much, and the priority that follows from it.
import { sum } from '../model/lists';
import type { Policy, Priority, ProjectRule, Share } from '../model/policy';
import type { Entry } from './ledger';

/** A job that has a place counts as if it had run this much longer, so that shares hold from the first moment. */
const AHEAD_SECONDS = 600;
const HALF_WAITING_MILLISECONDS = 86_400_000;

/** A project, or a user within one. */
export class Account {
  readonly children: Map<string, Account> = new Map();
  /** Queued or placed. An account without jobs leaves its share to the others. */
  jobs = 0;
  placedCpus = 0;
  /** `placedCpus` to within a few percent, so that one user's job does not at once change every colleague's priority. */
  countedCpus = 0;
  runningCpus = 0;
  cpuSeconds = 0;
  at = -Infinity;
  /** Of its children that have jobs, as at the start of a cycle. */
  totals = { usage: 0, tickets: 0 };
  rule: Pick<ProjectRule, 'tickets' | 'functional' | 'override'> = { tickets: 1, functional: 0, override: 0 };

  constructor(readonly parent?: Account) {}

  get usage(): number {
    return this.cpuSeconds + this.countedCpus * AHEAD_SECONDS;
  }

  /** Use against entitlement, multiplied down the tree. At 1 it has had its share. */
  get pressure(): number {
    if (!this.parent) return 1;
    const { usage, tickets } = this.parent.totals;
    const entitled = this.rule.tickets / (tickets || 1) || Number.EPSILON;
    return this.parent.pressure * ((this.usage + 1) / (usage + 1) / entitled);
  }
}

/** From a half at no pressure, through zero at 1, to minus a half. */
const relief = (pressure: number): number => 1 / (1 + pressure) - 0.5;

export class Shares {
  private root = new Account();
  private projects = new Map<string, Account>();
  private functionalTickets = 0;
  private functionalCpus = 0;

  constructor(private policy: Policy) {}

  /** Starts a new tree with the users' past usage, but without their jobs. */
  setPolicy(policy: Policy, now: number): void {
    const past = [...this.projects].flatMap(([project, { children }]) =>
      [...children]
        .filter(([name]) => name.startsWith('user '))
        .map(([name, account]) => {
          this.advance(account, now);
          return { project, ownerId: name.slice('user '.length), ...account };
        }),
    );
    this.policy = policy;
    this.root = new Account();
    this.projects = new Map();
    for (const { ownerId, project, cpuSeconds, at } of past)
      if (cpuSeconds) this.addUsage(ownerId, project, cpuSeconds, at);
  }

  accountOf(ownerId: string, project = ''): Account {
    const parent = this.projectAccount(project);
    const account = parent.children.get(`user ${ownerId}`) ?? new Account(parent);
    parent.children.set(`user ${ownerId}`, account);
    return account;
  }

  addUsage(ownerId: string, project: string | undefined, cpuSeconds: number, at: number): void {
    for (let account: Account | undefined = this.accountOf(ownerId, project); account; account = account.parent) {
      this.advance(account, at);
      account.cpuSeconds += cpuSeconds * 2 ** ((at - account.at) / 1000 / this.policy.halfLifeSeconds);
    }
  }

  /** Counts a job in, or with -1 out. */
  count({ account: leaf, spec, place }: Entry, sign: 1 | -1, at: number): void {
    for (let account: Account | undefined = leaf; account; account = account.parent) {
      account.jobs += sign;
      if (place) account.placedCpus += sign * spec.cpus;
      const drift = Math.abs(account.placedCpus - account.countedCpus);
      if (account === leaf || drift > account.countedCpus / 16) account.countedCpus = account.placedCpus;
      if (place?.startedAt === undefined) continue;
      this.advance(account, at);
      account.runningCpus += sign * spec.cpus;
    }
  }

  /** Fixes the totals, so that within a cycle a priority can only fall. */
  freeze(now: number): void {
    for (const account of [this.root, ...this.projects.values()]) {
      const active = [...account.children.values()].filter(({ jobs }) => jobs);
      for (const child of active) {
        this.advance(child, now);
        child.countedCpus = child.placedCpus;
      }
      account.totals.usage = Math.max(
        AHEAD_SECONDS,
        sum(active, ({ usage }) => usage),
      );
      account.totals.tickets = sum(active, ({ rule }) => rule.tickets);
    }
    const functional = [...this.projects.values()].filter(({ jobs, rule }) => jobs && rule.functional);
    this.functionalTickets = sum(functional, ({ rule }) => rule.functional);
    this.functionalCpus = sum(functional, ({ placedCpus }) => placedCpus);
  }

  priority({ account, shape, spec, queuedAt }: Entry, now: number): Priority {
    const { weights } = this.policy;
    const ordering = shape.queue?.ordering ?? 'tickets';
    const posix = ordering === 'fifo' ? 0 : (spec.priority ?? 0);
    if (ordering !== 'tickets')
      return { total: posix, posix, share: 0, functional: 0, override: 0, waiting: 0, deadline: 0 };

    const { rule, countedCpus } = account.parent as Account;
    const share = weights.share * relief(account.pressure);
    const running = countedCpus / Math.max(1, this.functionalCpus);
    const functional = rule.functional
      ? weights.functional * relief((running * this.functionalTickets) / rule.functional)
      : 0;
    const waited = Math.max(0, now - queuedAt);
    const waiting = (weights.waiting * waited) / (waited + HALF_WAITING_MILLISECONDS);
    const length = (spec.timeSeconds ?? 3600) * 1000;
    const deadline =
      spec.deadline === undefined ? 0 : (weights.deadline * length) / Math.max(length, spec.deadline - now);
    const { override } = rule;
    return {
      total: posix + share + functional + override + waiting + deadline,
      posix,
      share,
      functional,
      override,
      waiting,
      deadline,
    };
  }

  /** Call `freeze` first. */
  byProject(): Share[] {
    const active = [...this.projects].filter(([, { jobs }]) => jobs);
    const entitled = ({ parent, rule }: Account): number =>
      parent ? (entitled(parent) * rule.tickets) / (parent.totals.tickets || 1) : 1;
    const total = sum(active, ([, { parent, cpuSeconds }]) => (parent === this.root ? cpuSeconds : 0));
    return active.map(([project, account]) => ({
      project,
      entitled: entitled(account),
      used: account.cpuSeconds / (total || 1),
    }));
  }

  private projectAccount(name: string): Account {
    let account = this.projects.get(name);
    if (!account) {
      const rule = this.policy.projects.find((project) => project.name === name);
      const parent = rule?.parent ? this.projectAccount(rule.parent) : this.root;
      account = new Account(parent);
      account.rule = rule ?? { tickets: this.policy.defaultTickets, functional: 0, override: 0 };
      parent.children.set(`project ${name}`, account);
      this.projects.set(name, account);
    }
    return account;
  }

  /** Decays the usage up to a moment, and adds that of the running jobs. */
  private advance(account: Account, at: number): void {
    if (at <= account.at) return;
    const meanLife = this.policy.halfLifeSeconds / Math.LN2;
    const kept = Math.exp((account.at - at) / 1000 / meanLife);
    account.cpuSeconds = account.cpuSeconds * kept + account.runningCpus * meanLife * (1 - kept);
    account.at = at;
  }
}
