// The registry's targets, and how each suits a job whatever its load.
import type { Check } from '../model/explanation';
import type { JobSpec, Need } from '../model/job';
import { groupBy } from '../model/lists';
import type { LoginState } from '../model/states';
import { formatDuration } from '../model/units';
import { chooseLogin, specAt } from './access';
import { otherChecks } from './checks';
import { Findings } from './findings';
import { type Offer, Pool, type Search } from './matching';
import type { Shape } from './shape';
import { keeperOf, siteOf, type Target, targetsOf } from './target';
import type { Login, Probe } from './types';

/** A target whose ad and the job's accept each other. */
export interface Match {
  target: Target;
  rank: number;
  /** The machine's Rank of the job. */
  machineRank: number;
  /** Of what the ads cannot say. */
  checks: Check[];
  fits: boolean;
  /** Why it takes no work now. */
  obstacle?: string;
}

const LOGIN_OBSTACLES: Record<LoginState, string | undefined> = {
  ready: undefined,
  connecting: 'Connecting',
  stale: 'Not answering',
  needsLogin: 'Needs login',
  refused: 'The login was refused',
  hostKey: 'Its host key is not confirmed',
};

export function obstacleAt({ state, message, drained, survey }: Login): string | undefined {
  if (drained) return 'Drained';
  if (state === 'ready') return survey ? undefined : LOGIN_OBSTACLES.connecting;
  return [LOGIN_OBSTACLES[state], message].filter(Boolean).join(': ');
}

export const isUsable = ({ fits, obstacle }: Match): boolean => fits && !obstacle;

/** All that matching reads of a login, but its load. */
function fingerprint({ survey, surveyedAt, ...login }: Login, targets: Target[]): string {
  const described = targets.map(({ partition, nodes, largest }) => [
    { ...partition, freeCpus: 0, pendingCpus: 0, pendingJobs: 0 },
    nodes.map(({ freeCpus, freeGpus, freeMemoryBytes, ...node }) => node),
    largest,
  ]);
  const load = login.resource.requirements && surveyedAt;
  return JSON.stringify([login, survey?.readsServerData, survey?.attributes, described, load]);
}

/** A cluster has a queue of its own. A machine has none, and there may be thousands. */
export class Catalogue {
  readonly logins: Map<number, Login> = new Map();
  readonly clusters: Map<number, Login> = new Map();
  readonly sites: Map<string, Login[]> = new Map();
  /** The names of all resources, also those without a login. */
  resources: string[] = [];
  private readonly targets = new Map<number, Target[]>();
  private readonly pool = new Pool<Target>();
  private readonly fingerprints = new Map<number, string>();
  private readonly findings = new Findings();
  /** When anything about a cluster last changed, and when more than its load did. */
  private readonly versions = { load: 0, rest: 0 };

  setLogin(login: Login): void {
    const before = this.targetsOf(login.id);
    const targets = targetsOf(login).map((target) =>
      Object.assign(before.find(({ partition }) => partition.name === target.partition.name) ?? target, target),
    );
    const earlier = this.fingerprints.get(login.id);
    const { rest } = this.versions;
    this.removeLogin(login.id);
    this.logins.set(login.id, login);
    this.sites.set(
      siteOf(login),
      [...(this.sites.get(siteOf(login)) ?? []), login].sort((a, b) => a.id - b.id),
    );
    this.targets.set(login.id, targets);
    for (const target of targets) this.pool.set(target, target.ad, keeperOf(login));
    if (!login.hasQueue) return;
    this.clusters.set(login.id, login);
    this.fingerprints.set(login.id, fingerprint(login, targets));
    this.versions.rest = earlier === this.fingerprints.get(login.id) ? rest : ++this.versions.load;
  }

  removeLogin(id: number): void {
    const login = this.logins.get(id);
    if (!login) return;
    for (const target of this.targetsOf(id)) this.pool.delete(target);
    const others = this.sites.get(siteOf(login))?.filter((other) => other.id !== id) ?? [];
    if (others.length) this.sites.set(siteOf(login), others);
    else this.sites.delete(siteOf(login));
    for (const map of [this.logins, this.clusters, this.targets, this.fingerprints]) map.delete(id);
    if (login.hasQueue) this.versions.rest = ++this.versions.load;
  }

  setFound(login: number, needs: Need[], found: boolean[], at: number): void {
    this.findings.record(login, needs, found, at);
    this.versions.rest = ++this.versions.load;
  }

  targetsOf(login: number): Target[] {
    return this.targets.get(login) ?? [];
  }

  /** The login under which the job would run at a site. A string says why there is none. */
  loginAt(site: string, { user, spec }: Shape): Login | string {
    return chooseLogin(this.sites.get(site) ?? [], user, spec);
  }

  clusterMatches(shape: Shape, now: number): Match[] {
    const version = shape.spec.requirements || shape.spec.rank ? this.versions.load : this.versions.rest;
    if (shape.clusters?.version !== version) {
      const among = [...this.clusters.keys()].flatMap((login) => this.targetsOf(login));
      const matches = among.length ? this.complete(shape, this.search(shape, now, { among })) : [];
      const byLogin = groupBy(matches, ({ target }) => target.login.id);
      shape.clusters = {
        version,
        matches: [...byLogin.values()].flatMap((group) => spareSpecialPartitions(group, shape.spec)),
      };
    }
    return shape.clusters.matches;
  }

  /** Undefined if the ads do not accept each other, or the target is gone. */
  matchAt(shape: Shape, target: Target, now: number): Match | undefined {
    if (!this.targetsOf(target.login.id).includes(target)) return undefined;
    return this.complete(shape, this.search(shape, now, { among: [target] }))[0];
  }

  /** The best `count` that are wanted, and any better ones that are not. By default all machines are searched. */
  machineMatches(
    shape: Shape,
    now: number,
    count: number,
    isWanted: (match: Match) => boolean,
    search: (limit: number) => Offer<Target>[] = (limit) => this.search(shape, now, { limit }),
    isOfUse: (target: Target) => boolean = () => true,
  ): Match[] {
    for (let limit = count + 4; ; limit *= 8) {
      const offers = search(limit);
      const matches = this.complete(
        shape,
        offers.filter(({ id }) => !id.login.hasQueue && isOfUse(id)),
      );
      if (offers.length < limit || matches.filter(isWanted).length >= count) return matches;
    }
  }

  /** What to look for under these logins. `trust` shortens the time for which an answer counts. */
  probes({ needs }: Shape, matches: Match[], now: number, trust?: number): Probe[] {
    return [...new Set(matches.map(({ target }) => target.login))].flatMap(({ id, state }) => {
      const due = needs.filter((need) => state === 'ready' && this.findings.isDue(id, need, now, trust));
      return due.length ? [{ login: id, needs: due }] : [];
    });
  }

  /** Everything about a target but the two ads. */
  inspect(shape: Shape, target: Target): Omit<Match, 'rank' | 'machineRank'> {
    const { login, partition, nodes } = target;
    const resource = login.resource.name;
    const needs = shape.needs.map((need) => ({ need, found: this.findings.has(login.id, need) }));
    const unknown = needs.find(({ found }) => found === undefined)?.need;
    const refusal = shape.refusal ?? shape.rules.refusalAt(shape, resource);
    const checks = [
      ...otherChecks(specAt(login, shape.spec), target),
      ...needs.map(({ need, found }) => needCheck(need, found)),
    ];
    if (refusal)
      checks.unshift({ what: 'policy', needed: 'permission', offered: 'none', objection: refusal, ok: false });
    if (shape.avoid.includes(resource) || shape.avoid.includes(`${resource}/${partition.name}`)) {
      checks.push({
        what: 'an earlier attempt',
        needed: 'a start',
        offered: 'none',
        objection: 'It has turned this job away',
        ok: false,
      });
    }
    const isDown = !partition.up || !nodes.some((node) => node.up);
    const obstacle =
      obstacleAt(login) ??
      (isDown ? (login.message ?? 'Down') : unknown && `Looking for the ${unknown.kind} ${unknown.name}`);
    return { target, checks, fits: checks.every(({ ok }) => ok), obstacle };
  }

  private search({ ad, user }: Shape, now: number, scope: Search<Target>): Offer<Target>[] {
    return this.pool.matches(ad, now, { ...scope, user: user?.id });
  }

  private complete(shape: Shape, offers: Offer<Target>[]): Match[] {
    return offers
      .filter(({ id: { login } }) => this.loginAt(siteOf(login), shape) === login)
      .map(({ id, rank, machineRank }) => ({ ...this.inspect(shape, id), rank, machineRank }));
  }
}

function needCheck({ kind, name }: Need, found: boolean | undefined): Check {
  const offered = found === undefined ? 'not looked for yet' : found ? 'found' : 'not found';
  return { what: kind, needed: name, offered, objection: `The ${kind} ${name} is not there`, ok: found !== false };
}

const timeLimit = (target: Target): number => target.partition.maxTimeSeconds ?? Infinity;

/** An idle GPU or debugging partition is no invitation: a job goes there only if no other at the resource fits. */
function spareSpecialPartitions(matches: Match[], spec: JobSpec): Match[] {
  const fitting = matches.flatMap(({ fits, target }) => (fits ? target : []));
  const hasPlainNodes = fitting.some(({ nodes }) => nodes.some(({ gpus }) => !gpus));
  const forGpus = ({ partition, nodes }: Target): boolean => !partition.isDefault && nodes.every(({ gpus }) => gpus);
  const ordinary = hasPlainNodes && !spec.gpus ? fitting.filter((target) => !forGpus(target)) : fitting;
  const usual = ordinary.find(({ partition }) => partition.isDefault);
  const usualLimit = usual ? timeLimit(usual) : Math.max(...ordinary.map(timeLimit));

  const objection = (target: Target): Omit<Check, 'ok'> | undefined => {
    if (!ordinary.includes(target)) {
      return {
        what: 'GPUs per node',
        needed: 'none',
        offered: `${target.largest.gpus}`,
        objection: 'Kept for jobs that use GPUs',
      };
    }
    if (spec.timeSeconds || timeLimit(target) >= usualLimit) return undefined;
    const offered = formatDuration(timeLimit(target));
    return {
      what: 'time',
      needed: 'not given',
      offered,
      objection: `Stops jobs after ${offered}, and this one gives no time`,
    };
  };
  return matches.map((match) => {
    const check = match.fits && objection(match.target);
    return check ? { ...match, fits: false, checks: [...match.checks, { ...check, ok: false }] } : match;
  });
}
