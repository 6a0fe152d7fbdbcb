// The registry's targets, and how each suits a job whatever its load.
import { evaluate, parseExpression, rankOf } from '../classad';
import type { Check } from '../model/explanation';
import { type JobSpec, type Need, needsOf } from '../model/job';
import type { LoginState } from '../model/states';
import { formatDuration } from '../model/units';
import { chooseLogin, specAt } from './access';
import { checksOf } from './checks';
import { Findings } from './findings';
import { jobAd, type Target, targetsOf } from './target';
import type { Demand, Login, Probe, User } from './types';

export interface Match {
  resource: string;
  /** Both are absent where the user has no login, and the target also where the login has no survey. */
  login?: Login;
  target?: Target;
  checks: Check[];
  fits: boolean;
  /** Why it takes no work now. */
  obstacle?: string;
  rank?: number;
}

const LOGIN_OBSTACLES: Record<LoginState, string | undefined> = {
  ready: undefined,
  connecting: 'Connecting',
  stale: 'Not answering',
  needsLogin: 'Needs login',
  refused: 'The login was refused',
  hostKey: 'Its host key is not confirmed',
};

const specShapes = new WeakMap<JobSpec, string>();

/** Jobs of one shape match the same targets. */
export function shapeOf({ ownerId, spec, avoid }: Demand): string {
  let shape = specShapes.get(spec);
  if (!shape) {
    const { name, command, script, env, inputs, outputs, array, after, setup, ...matched } = spec;
    shape = JSON.stringify(matched);
    specShapes.set(spec, shape);
  }
  return `${ownerId} ${avoid} ${shape}`;
}

export class Catalogue {
  readonly logins: Map<number, Login> = new Map();
  private users = new Map<string, User>();
  private resources: string[] = [];
  private readonly targets = new Map<number, Target[]>();
  private readonly findings = new Findings();
  private readonly cache = new Map<string, Match[]>();

  setRegistry(users: User[], resources: string[], logins: Login[]): void {
    this.users = new Map(users.map((user) => [user.id, user]));
    this.resources = resources;
    for (const map of [this.logins, this.targets, this.cache]) map.clear();
    for (const login of logins) this.setLogin(login);
  }

  setLogin(login: Login): void {
    this.logins.set(login.id, login);
    this.targets.set(login.id, targetsOf(login));
    this.cache.clear();
  }

  setFound(login: number, needs: Need[], found: boolean[], at: number): void {
    this.findings.record(login, needs, found, at);
    this.cache.clear();
  }

  targetsOf(login: number): Target[] {
    return this.targets.get(login) ?? [];
  }

  matches(demand: Demand, now: number, shape: string = shapeOf(demand)): Match[] {
    let matches = this.cache.get(shape);
    if (!matches) {
      matches = this.resources.flatMap((resource) => this.matchResource(resource, demand, now));
      this.cache.set(shape, matches);
    }
    return matches;
  }

  /** What to look for on behalf of this job. `trust` shortens the time for which an answer counts. */
  probes(demand: Demand, now: number, trust?: number): Probe[] {
    const needs = needsOf(demand.spec);
    if (!needs.length) return [];
    return [...new Set(this.matches(demand, now).map(({ login }) => login))].flatMap((login) => {
      if (login?.state !== 'ready') return [];
      const due = needs.filter((need) => this.findings.isDue(login.id, need, now, trust));
      return due.length ? [{ login: login.id, needs: due }] : [];
    });
  }

  private matchResource(resource: string, { ownerId, spec: asked, avoid }: Demand, now: number): Match[] {
    const refusal = (what: string, needed: string, offered: string, objection: string): Match[] => [
      { resource, checks: [{ what, needed, offered, objection, ok: false }], fits: false },
    ];
    if (asked.resource && asked.resource !== resource)
      return refusal('resource', asked.resource, resource, `The job names ${asked.resource}`);
    const user = this.users.get(ownerId);
    const logins = [...this.logins.values()].filter((login) => login.resource.name === resource);
    const login = chooseLogin(logins, user, asked);
    if (typeof login === 'string') return refusal('login', 'one of yours', 'none', login);

    const trouble = [LOGIN_OBSTACLES[login.state], login.state !== 'ready' && login.message].filter(Boolean).join(': ');
    const obstacle = login.drained ? 'Drained' : trouble || undefined;
    if (!login.survey) return [{ resource, login, checks: [], fits: true, obstacle: obstacle ?? 'Connecting' }];
    if (!this.targetsOf(login.id).length)
      return refusal('partition', asked.partition ?? 'any', 'none', 'It has no partition that this login may use');

    const spec = specAt(login, asked);
    const ad = jobAd(spec, user);
    const rank = spec.rank && parseExpression(spec.rank);
    const needs = needsOf(spec).map((need) => ({ need, found: this.findings.has(login.id, need) }));
    const unknown = needs.find(({ found }) => found === undefined)?.need;
    const matches = this.targetsOf(login.id).map((target): Match => {
      const turnedAway = avoid.includes(resource) || avoid.includes(`${resource}/${target.partition.name}`);
      const checks = [
        ...checksOf(spec, ad, target, now),
        ...needs.map(({ need, found }) => needCheck(need, found)),
        ...(turnedAway
          ? [
              {
                what: 'an earlier attempt',
                needed: 'a start',
                offered: 'none',
                objection: 'It has turned this job away',
                ok: false,
              },
            ]
          : []),
      ];
      const isDown = !target.partition.up || !target.nodes.some((node) => node.up);
      return {
        resource,
        login,
        target,
        checks,
        fits: checks.every(({ ok }) => ok),
        obstacle: obstacle ?? (isDown ? 'Down' : unknown && `Looking for the ${unknown.kind} ${unknown.name}`),
        rank: rank ? rankOf(evaluate(rank, ad, target.ad, { now })) : undefined,
      };
    });
    return spareSpecialPartitions(matches, spec);
  }
}

function needCheck({ kind, name }: Need, found: boolean | undefined): Check {
  const offered = found === undefined ? 'not looked for yet' : found ? 'found' : 'not found';
  return { what: kind, needed: name, offered, objection: `The ${kind} ${name} is not there`, ok: found !== false };
}

const timeLimit = (target: Target): number => target.partition.maxTimeSeconds ?? Infinity;

/** An idle GPU or debugging partition is no invitation: a job goes there only if no other at the resource fits. */
function spareSpecialPartitions(matches: Match[], spec: JobSpec): Match[] {
  const fitting = matches.flatMap(({ fits, target }) => (fits && target) || []);
  const hasPlainNodes = matches.some(({ target }) => target?.nodes.some(({ gpus }) => !gpus));
  const forGpus = ({ partition, nodes }: Target): boolean =>
    hasPlainNodes && !partition.isDefault && nodes.every(({ gpus }) => gpus);
  const ordinary = spec.gpus || fitting.every(forGpus) ? fitting : fitting.filter((target) => !forGpus(target));
  const usual = ordinary.find(({ partition }) => partition.isDefault);
  const usualLimit = usual ? timeLimit(usual) : Math.max(...ordinary.map(timeLimit));

  const objection = (target: Target): Omit<Check, 'ok'> | undefined => {
    if (!ordinary.includes(target))
      return {
        what: 'GPUs per node',
        needed: 'none',
        offered: `${target.largest.gpus}`,
        objection: 'Kept for jobs that use GPUs',
      };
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
    const check = match.fits && match.target && objection(match.target);
    return check ? { ...match, fits: false, checks: [...match.checks, { ...check, ok: false }] } : match;
  });
}
