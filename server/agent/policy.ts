// An owner's policy as ClassAd expressions, and what they say of a job on the machine as it is now.

import {
  type Ad,
  conjuncts,
  type Expression,
  evaluate,
  isTrue,
  makeAd,
  parseExpression,
  printExpression,
  references,
} from '../classad';
import type { Joined, MachineAd } from '../model/agent';
import { type Hours, isWithin, parseLocalHours } from '../model/hours';
import type { Preset } from '../model/kinds';
import { present } from '../model/lists';
import { EVERYONE, type OwnerPolicy } from '../model/owner-policy';
import type { Attributes } from '../model/survey';
import { formatDuration } from '../model/units';

const PRESET_TERMS: Record<Preset, { hours?: Hours[]; idle?: number }> = {
  always: {},
  'nights-and-weekends': { hours: ['19:00-07:00', 'Sat,Sun', 'Mon 00:00-07:00'].map(parseLocalHours) },
  'when-idle': { idle: 15 * 60 },
};

/** A suspended job waits no longer than this for quiet, however long a new one would. */
const RESUME_SECONDS = 300;

const joined = (operator: string, clauses: string[]): string => clauses.map((clause) => `(${clause}\n)`).join(operator);
const all = (...clauses: Parameters<typeof present>): string => joined(' && ', present(...clauses)) || 'true';
const any = (...clauses: Parameters<typeof present>): string => joined(' || ', present(...clauses)) || 'false';
const isAmong = (emails: string[]): string => `member(TARGET.User, {${emails.map((email) => `"${email}"`)}})`;

function readsJob(rule: Expression, machine: Ad): boolean {
  return references(rule).some((name) => !/^(my|self)\./i.test(name) && !machine.get(name.toLowerCase()));
}

export function trustedBy(file: OwnerPolicy, { servesOthers }: Joined): string[] {
  return file.trusted ?? (servesOthers ? [EVERYONE] : []);
}

export type Ruling = 'run' | 'suspend' | 'evict';

export class Policy {
  private readonly hours: Hours[] | undefined;
  private readonly idle: number | undefined;
  private readonly advertised: Pick<MachineAd, 'requirements' | 'rank'>;
  private readonly rules: Record<'who' | 'start' | 'suspend' | 'resume' | 'evict', Expression>;

  /** Without `isIsolated`, only the owner's jobs run, whoever is trusted. */
  constructor(
    readonly file: OwnerPolicy,
    membership: Joined,
    isIsolated: boolean,
  ) {
    const preset = PRESET_TERMS[file.preset ?? 'always'];
    const { untrusted, prefer, onReturn, hours = preset.hours, idle = preset.idle } = file;
    [this.hours, this.idle] = [hours, idle];

    const trusted = isIsolated ? trustedBy(file, membership) : [];
    const isOwner = `TARGET.OwnerId =?= ${JSON.stringify(membership.ownerId)}`;
    const who = all(
      !trusted.includes(EVERYONE) && any(isOwner, trusted.length && isAmong(trusted)),
      untrusted.length && `!${isAmong(untrusted)}`,
    );
    const favourites = [isOwner, ...prefer.map((email) => isAmong([email]))];
    const rank = favourites.map((clause, at) => `(${clause} ? ${favourites.length - at} : 0)`).join(' + ');
    this.advertised = { requirements: all(who, file.start), rank: file.rank ?? rank };

    const hasReturned = idle && `MY.KeyboardIdle < ${Math.min(idle, RESUME_SECONDS)}`;
    const suspend = any(onReturn === 'suspend' && hasReturned, file.suspend);
    const overdue = `MY.SuspendedFor >= ${file.evictAfter}`;
    this.rules = {
      who: parseExpression(who),
      start: parseExpression(file.start ?? 'true'),
      suspend: parseExpression(suspend),
      resume: parseExpression(file.resume ?? `(${suspend}) =!= true`),
      evict: parseExpression(any('!MY.InHours', overdue, onReturn === 'evict' && hasReturned, file.evict)),
    };
  }

  /** What is measured, and what the owner adds. The owner's attributes cannot stand in for measurements. */
  describe(measured: Attributes): Attributes {
    const { ClockDay: day, ClockMin: minute } = measured;
    const InHours = this.hours?.some((hours) => isWithin(hours, Number(day), Number(minute))) ?? true;
    return { ...this.file.attributes, ...measured, InHours };
  }

  /** Why no job may start now, whatever the job. */
  closed(machine: Attributes): string | undefined {
    if (!machine.InHours) return 'It is outside the hours that its owner offers.';
    if (this.idle && Number(machine.KeyboardIdle) < this.idle) {
      return `Its owner is using it. It takes jobs after ${formatDuration(this.idle)} of idle time.`;
    }
    const ad = makeAd({ ...machine, RunningFor: 0, SuspendedFor: 0 });
    const withoutJob = (rule: Expression) => evaluate(rule, ad, undefined, { now: Date.now() });
    const { start, suspend, evict } = this.rules;
    const isClosed =
      conjuncts(start).some((clause) => !readsJob(clause, ad) && !isTrue(withoutJob(clause))) ||
      [suspend, evict].some((rule) => !readsJob(rule, ad) && isTrue(withoutJob(rule)));
    return isClosed ? "Its owner's policy takes no job now." : undefined;
  }

  /** A closed machine says only whom it would take, so that their jobs wait for it. */
  terms(machine: Attributes): Pick<MachineAd, 'requirements' | 'rank' | 'closed'> {
    const closed = this.closed(machine);
    return { ...this.advertised, closed, ...(closed && { requirements: printExpression(this.rules.who) }) };
  }

  /** Why this job may not start now. */
  refusal(machine: Attributes, job: Ad): string | undefined {
    const holds = this.test(machine, job);
    if (!holds('who')) return "Its owner does not take this user's jobs.";
    return this.closed(machine) ?? (holds('start') ? undefined : "Its owner's policy does not take this job now.");
  }

  /** For a job that has started. `suspendedFor` is absent unless the policy has suspended it. */
  rule(machine: Attributes, job: Ad, runningFor: number, suspendedFor: number | undefined): Ruling {
    const holds = this.test({ ...machine, RunningFor: runningFor, SuspendedFor: suspendedFor ?? 0 }, job);
    if (!holds('who') || holds('evict')) return 'evict';
    return (suspendedFor === undefined ? holds('suspend') : !holds('resume')) ? 'suspend' : 'run';
  }

  private test(machine: Attributes, job: Ad): (rule: keyof Policy['rules']) => boolean {
    const ad = makeAd(machine);
    return (rule) => isTrue(evaluate(this.rules[rule], ad, job, { now: Date.now() }));
  }
}
