// Who has had how much.
import { sum } from '../../model/lists';
import type { Policy, ProjectRule, Share } from '../../model/policy';
import type { Contender } from './types';

/** A job that has a place counts as if it had run this much longer, so that shares hold from the first moment. */
const AHEAD_SECONDS = 600;

const NOTHING = { usage: 0, tickets: 0 };

/** From a half at no pressure, through zero at 1, to minus a half. */
const relief = (pressure: number): number => 1 / (1 + pressure) - 0.5;

/** A project, or a user within one. */
export class Account {
  readonly children: Map<string, Account> = new Map();
  /** Its children that have jobs. */
  readonly active: Set<Account> = new Set();
  /** Queued or placed. An account without jobs leaves its share to the others. */
  jobs = 0;
  queued = 0;
  placedCpus = 0;
  /** `placedCpus` to within a few percent, so that one user's job does not at once change every colleague's priority. */
  countedCpus = 0;
  runningCpus = 0;
  cpuSeconds = 0;
  at = -Infinity;
  /** Of its children that have jobs, as at the start of a cycle. */
  totals = { usage: 0, tickets: 0 };
  /** Of those among them that have none queued, and so leave the rest of their share to their siblings. */
  sated = { usage: 0, tickets: 0 };
  /** What its children's pressures start from in this cycle, so that a job that is placed counts only once in them. */
  basePressure = 1;
  rule: Pick<ProjectRule, 'tickets' | 'functional' | 'override'> = { tickets: 1, functional: 0, override: 0 };

  constructor(readonly parent?: Account) {}

  get usage(): number {
    return this.cpuSeconds + this.countedCpus * AHEAD_SECONDS;
  }

  /** Of a user. */
  get project(): Account {
    return this.parent as Account;
  }

  get relief(): number {
    return relief(this.pressureAt(this.usage));
  }

  /** Among its siblings that have jobs. */
  get entitled(): number {
    return this.rule.tickets / (this.project.totals.tickets || 1) || Number.EPSILON;
  }

  /** Of the usage of its siblings that have jobs. */
  get part(): number {
    return Math.min(1, (this.usage + 1) / (this.project.totals.usage + 1));
  }

  /** Use against entitlement, multiplied down the tree. At 1 it has had its share. */
  pressureAt(usage: number): number {
    if (!this.parent) return 1;
    const { basePressure, totals, sated } = this.parent;
    const left = this.queued && sated.tickets < totals.tickets ? sated : NOTHING;
    const entitled = this.entitled / (1 - left.tickets / (totals.tickets || 1));
    return (basePressure * ((usage + 1) / entitled + left.usage)) / (totals.usage + 1);
  }
}

export class Shares {
  private root = new Account();
  private projects = new Map<string, Account>();
  private functionalTickets = 0;
  private functionalCpus = 0;

  constructor(public policy: Policy) {}

  /** Starts a new tree with the users' past usage, but without their jobs. */
  setPolicy(policy: Policy, now: number): void {
    const past = [...this.projects].flatMap(([project, { children }]) =>
      [...children]
        .filter(([name]) => name.startsWith('user '))
        .map(([name, account]) => {
          this.advance(account, now);
          return { project, ownerId: name.slice('user '.length), cpuSeconds: account.cpuSeconds, at: account.at };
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
  count({ account: leaf, spec, place }: Contender, sign: 1 | -1, at: number): void {
    for (let account: Account | undefined = leaf; account; account = account.parent) {
      account.jobs += sign;
      if (!account.jobs) account.parent?.active.delete(account);
      else if (account.jobs === 1) account.parent?.active.add(account);
      if (place) account.placedCpus += sign * spec.cpus;
      else account.queued += sign;
      const drift = Math.abs(account.placedCpus - account.countedCpus);
      if (account === leaf || drift > account.countedCpus / 16) account.countedCpus = account.placedCpus;
      if (place?.startedAt === undefined) continue;
      this.advance(account, at);
      account.runningCpus += sign * spec.cpus;
    }
  }

  /** Fixes the totals, so that within a cycle a priority can only fall. */
  freeze(now: number): void {
    this.functionalTickets = 0;
    this.functionalCpus = 0;
    this.freezeBelow(this.root, now);
  }

  /** From the cpus that the account's project holds now. */
  functionalRelief({ project: { rule, countedCpus } }: Account): number {
    if (!rule.functional) return 0;
    return relief(((countedCpus / Math.max(1, this.functionalCpus)) * this.functionalTickets) / rule.functional);
  }

  get placedCpus(): number {
    return this.root.placedCpus;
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

  private freezeBelow({ active, totals, sated }: Account, now: number): void {
    let [usage, tickets] = [0, 0];
    sated.usage = sated.tickets = 0;
    for (const child of active) {
      this.advance(child, now);
      child.countedCpus = child.placedCpus;
      usage += child.usage;
      tickets += child.rule.tickets;
      if (!child.queued) {
        sated.usage += child.usage;
        sated.tickets += child.rule.tickets;
      }
      this.functionalTickets += child.rule.functional;
      if (child.rule.functional) this.functionalCpus += child.placedCpus;
    }
    totals.usage = Math.max(AHEAD_SECONDS, usage);
    totals.tickets = tickets;
    for (const child of active) {
      if (!child.active.size) continue;
      child.basePressure = child.pressureAt(Math.max(AHEAD_SECONDS, child.usage));
      this.freezeBelow(child, now);
    }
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
