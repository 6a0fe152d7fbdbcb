import type { Ad } from '../classad';
import { type JobSpec, type Need, needsOf, totalMemory } from '../model/job';
import type { QueueRule } from '../model/policy';
import { counted } from '../model/units';
import type { Match } from './catalogue';
import { jobAd } from './checks';
import type { Claim } from './queueing/types';
import type { Rules } from './rules';
import { nodesOf, siteOf } from './target';
import type { Demand, Login, User } from './types';

export function shapeKey({ ownerId, spec, avoid }: Demand): string {
  const {
    name,
    command,
    script,
    env,
    sweep,
    inputs,
    outputs,
    array,
    after,
    setup,
    priority,
    deadline,
    acceptableWaitSeconds,
    ...matched
  } = spec;
  return JSON.stringify([ownerId, avoid, matched]);
}

const machineKey = (login: Login, label: string): string => `machine ${siteOf(login)} ${label}`;
export const cpusKey = (login: Login): string => machineKey(login, 'its cpus');

let made = 0;

/** Jobs that the same targets can run, under the same limits. What is worked out for one holds for all. */
export class Shape implements Demand {
  readonly id: number = ++made;
  readonly ownerId: string;
  readonly spec: JobSpec;
  readonly avoid: readonly string[];
  readonly user: User | undefined;
  readonly queue: QueueRule | undefined;
  readonly ad: Ad;
  readonly needs: Need[];
  /** Why the policy lets it run nowhere. */
  readonly refusal: string | undefined;
  /** Wherever it runs. */
  readonly claims: Claim[];

  /** Kept by the ledger. */
  jobs = 0;
  queued = 0;
  /** Kept by the catalogue. */
  clusters: { version: number; matches: Match[] } | undefined;
  machineSites: { at: number; count: number } | undefined;
  /** Kept by placing: when no open machine had room for it, and the last cycle in which it could not be placed. */
  stuck: { clock: number; at: number } | undefined;
  blockedIn: object | undefined;

  constructor(
    demand: Demand,
    readonly rules: Rules,
    readonly key: string = shapeKey(demand),
  ) {
    this.ownerId = demand.ownerId;
    this.spec = demand.spec;
    this.avoid = demand.avoid;
    this.user = rules.users.get(demand.ownerId);
    this.queue = rules.queueOf(demand.spec);
    this.ad = jobAd(demand.spec, this.user);
    this.needs = needsOf(demand.spec);
    this.refusal = rules.refusal(demand);
    this.claims = rules.claims(demand).map((claim) => ({ ...claim, key: rules.shared(claim.key) }));
  }

  /** All that it counts against when it is sent under this login. */
  claimsAt(login: Login): Claim[] {
    const site = siteOf(login);
    const hardware = Object.entries(this.spec.hardware).map(([name, amount]) => {
      const capacity = login.settings.hardware?.[name]?.count ?? 0;
      return { key: `hardware ${site} ${name}`, amount, capacity, label: () => `its ${counted(capacity, name)}` };
    });
    return [...this.claims, ...this.rules.claims(this, login.resource.name), ...hardware];
  }

  /** Its part of a machine, whose jobs are all ours, so that we know when there will be room. */
  machineClaims(login: Login): Claim[] {
    const [node] = login.hasQueue ? [] : nodesOf(login);
    if (!node) return [];
    const claim = (label: string, amount: number | undefined, capacity = Infinity): Claim[] =>
      amount ? [{ key: machineKey(login, label), amount, capacity, label: () => label }] : [];
    return [
      ...claim('its cpus', this.spec.cpus, node.cpus),
      ...claim('its memory', totalMemory(this.spec), node.memoryBytes),
      ...claim('its GPUs', this.spec.gpus?.count, node.gpus),
    ];
  }
}
