// Advance reservations and maintenance windows. They bind only our own jobs.
import { sum } from '../model/lists';
import type { ReservationRule } from '../model/policy';
import type { Entry, Ledger } from './ledger';
import { endOf } from './queueing/gauges';
import { nodesOf, type Target } from './target';

/** What is supposed instead of a start at once. */
interface Supposition {
  /** The job starts only then. */
  start?: number;
  /** This one has started too, and outlasts the job's start. */
  beside?: Entry;
  /** The jobs that are there now are gone. */
  isAlone?: boolean;
}

const isFor = ({ users, projects }: ReservationRule, { ownerId, spec }: Entry): boolean =>
  users.includes(ownerId) || projects.includes(spec.project ?? '');

/** The reservation that the job would run into. */
export function bookingAgainst(
  job: Entry,
  { login, partition }: Target,
  ledger: Ledger,
  now: number,
  { start = now, beside, isAlone }: Supposition = {},
): ReservationRule | undefined {
  const { name } = login.resource;
  const bookings = ledger.rules.policy.reservations.filter(({ resource, to }) => resource === name && to > start);
  if (!bookings.length) return undefined;
  // A pilot is a part of its cluster.
  const wholes = login.machine ? (ledger.catalogue.sites.get(name) ?? []) : [login];
  const total = Math.max(0, ...wholes.map((whole) => sum(nodesOf(whole), ({ cpus }) => cpus)));
  const end = start + (job.spec.timeSeconds ?? partition.maxTimeSeconds ?? Infinity) * 1000;
  const placed = isAlone ? [] : [...ledger.within(name)].filter(({ id }) => id !== job.id);

  // What is reserved grows only at the start of a window, so those are the moments to check.
  return bookings.find((booking) => {
    if (booking.from >= end) return false;
    const at = Math.max(start, booking.from);
    const others = bookings.filter((other) => other.from <= at && other.to > at && !isFor(other, job));
    if (!others.includes(booking)) return false;
    const alive: Entry[] = placed.filter((other) => at === now || endOf(other, now) > at);
    if (beside) alive.push(beside);
    const cpusUnder = (rule: ReservationRule | undefined): number =>
      sum(alive, (other) => (others.find((each) => isFor(each, other)) === rule ? other.spec.cpus : 0));
    const kept = sum(others, (rule) => Math.max(rule.cpus ?? total, cpusUnder(rule)));
    return kept + cpusUnder(undefined) + job.spec.cpus > total;
  });
}

export function describeBooking({ name, from, to, users, projects }: ReservationRule, { spec }: Entry): string {
  const time = (at: number): string => new Date(at).toISOString().slice(0, 16).replace('T', ' ');
  const kind = users.length || projects.length ? 'the reservation' : 'the maintenance window';
  return `it would run into ${kind} "${name}" (${time(from)} to ${time(to)} UTC)${spec.timeSeconds ? '' : ', since it gives no time'}`;
}
