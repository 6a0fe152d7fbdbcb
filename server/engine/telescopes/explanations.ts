// Where and when an observation could be made, or why it cannot.
import { type NightBooking, secondsAt } from '../../broker/nights';
import type { Demand } from '../../broker/types';
import { formatUtc } from '../../model/calendar';
import type { TargetRow, TargetVerdict } from '../../model/explanation';
import type { Observation } from '../../model/observation';
import type { ObservationPreview } from '../../model/telescope-views';
import type { Astronomer } from './astronomer';
import type { Network } from './network';

const AT_ONCE_SECONDS = 120;
const BEST_FIRST: TargetVerdict[] = ['now', 'later', 'unavailable', 'never'];

const sentence = (text: string): string => `${text.charAt(0).toUpperCase()}${text.slice(1)}.`;

export const describeBooking = ({ telescope, start }: NightBooking): string =>
  `It is planned at ${telescope} for ${formatUtc(start)}.`;

/** As if no other observation were in its way. */
export async function prospectsOf(
  network: Network,
  astronomer: Astronomer,
  demand: Demand,
  observation: Observation,
): Promise<ObservationPreview> {
  const now = Date.now();
  const request = network.request('0', demand, observation);
  const telescopes = network
    .telescopes([request])
    .flatMap(([one]) => (request.telescopes?.includes(one.id) ? one : []));
  const outlook = telescopes.length ? await astronomer.ask('outlookOf', request, telescopes, now) : undefined;

  const rows = network.stations.map((station): TargetRow => {
    const { name, standing } = station;
    const checks = network.checks(demand, station);
    const row = (verdict: TargetVerdict, reason: string): TargetRow => ({
      resource: name,
      target: name,
      verdict,
      reason,
      checks,
    });
    const failed = checks.find(({ ok }) => !ok);
    if (failed) return row('never', sentence(failed.objection ?? `${failed.needed} does not hold`));
    if (!request.telescopes?.includes(name)) return row('never', 'Flats go to a telescope that has a panel.');
    const telescope = telescopes.find(({ id }) => id === name);
    const { reason, next = now } = outlook?.telescopes.find((one) => one.telescope === name) ?? {};
    if (reason) return row('never', sentence(reason));
    const { closedUntil = 0, busyUntil = 0 } = station.availability(now);
    const isClosed = closedUntil > next && request.light !== 'shut';
    if (!telescope || !station.isAvailable || isClosed) return row('unavailable', standing.message);
    const start = Math.max(next, busyUntil);
    const startSeconds = Math.max(0, start - now) / 1000;
    const isNow = startSeconds <= AT_ONCE_SECONDS;
    return {
      ...row(isNow ? 'now' : 'later', `It can be observed ${isNow ? 'now' : `from ${formatUtc(start)}`}.`),
      ...{ startSeconds, score: startSeconds + secondsAt(request, telescope) },
    };
  });
  const rank = ({ verdict }: TargetRow): number => BEST_FIRST.indexOf(verdict);
  rows.sort((a, b) => rank(a) - rank(b) || (a.score ?? 0) - (b.score ?? 0));

  const [best] = rows;
  const { next, reason } = outlook ?? {};
  const runnable = best !== undefined && best.verdict !== 'never';
  const later = next ? ` It could next be observed at ${next.telescope} on ${formatUtc(next.time)}.` : '';
  const summary = !best
    ? 'No telescope is registered.'
    : best.verdict === 'unavailable'
      ? `It waits for ${best.resource}. ${best.reason}`
      : runnable
        ? `${best.reason.slice(0, -1)} at ${best.resource}.`
        : reason
          ? `It cannot be observed: ${reason}.${later}`
          : `No telescope can take it. ${best.reason}`;
  return { summary, runnable, rows, next };
}
