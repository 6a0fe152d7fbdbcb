// Advance reservations and maintenance windows. They bind only our own jobs.
import { sum } from '../model/lists';
import type { ReservationRule } from '../model/policy';
import { endOf } from './gauges';
import type { Entry, Ledger, Placed } from './ledger';
import { nodesOf, siteOf, type Target } from './target';

const isFor = ({ users, projects }: ReservationRule, { ownerId, spec }: Entry): boolean =>
  users.includes(ownerId) || projects.includes(spec.project ?? '');

/** The reservation that the job would run into if it started now. */
export function bookingAgainst(
  job: Entry,
  { login, partition }: Target,
  ledger: Ledger,
  now: number,
): ReservationRule | undefined {
  const bookings = ledger.rules.policy.reservations.filter(
    ({ resource, to }) => resource === login.resource.name && to > now,
  );
  if (!bookings.length) return undefined;
  const total = sum(nodesOf(login), ({ cpus }) => cpus);
  const end = now + (job.spec.timeSeconds ?? partition.maxTimeSeconds ?? Infinity) * 1000;

  // What is reserved grows only at the start of a window, so those are the moments to check.
  return bookings.find((booking) => {
    if (booking.from >= end) return false;
    const at = Math.max(now, booking.from);
    const others = bookings.filter((other) => other.from <= at && other.to > at && !isFor(other, job));
    if (!others.includes(booking)) return false;
    const alive = [...ledger.at(siteOf(login))].filter(
      (other) => other.id !== job.id && (at === now || endOf(other, now) > at),
    );
    const cpusUnder = (rule: ReservationRule | undefined): number =>
      sum(alive, (other: Placed) => (others.find((each) => isFor(each, other)) === rule ? other.spec.cpus : 0));
    const kept = sum(others, (rule) => Math.max(rule.cpus ?? total, cpusUnder(rule)));
    return kept + cpusUnder(undefined) + job.spec.cpus > total;
  });
}

export function describeBooking({ name, from, to, users, projects }: ReservationRule, { spec }: Entry): string {
  const time = (at: number): string => new Date(at).toISOString().slice(0, 16).replace('T', ' ');
  const kind = users.length || projects.length ? 'the reservation' : 'the maintenance window';
  return `it would run into ${kind} "${name}" (${time(from)} to ${time(to)} UTC)${spec.timeSeconds ? '' : ', since it gives no time'}`;
}
