// A row for each target in an explanation: needed, offered, verdict and score.
import { Allowance } from '../classad';
import type { TargetRow } from '../model/explanation';
import { sum } from '../model/lists';
import { type Match, obstacleAt } from './catalogue';
import { adChecks } from './checks';
import type { Grid } from './grid';
import type { Entry } from './ledger';
import { describeOffer, isForecast, type Offer } from './offers';
import { siteOf, type Target } from './target';

/** Every cluster has its rows, but of thousands of machines only some. */
export const MACHINE_ROWS = 20;

/** Best first. */
export function rowsOf(
  job: Entry,
  offers: Offer[],
  matches: Map<Target, Match>,
  grid: Grid,
): { rows: TargetRow[]; omitted: number } {
  const { catalogue, now } = grid;
  const shape = grid.shapeOf(job);
  const options = { now, allowance: new Allowance() };
  const byTarget = new Map(offers.map((offer) => [offer.target, offer]));
  const rowOf = (target: Target): TargetRow => {
    const { login, partition } = target;
    const match = matches.get(target);
    const offer = byTarget.get(target);
    const own = match ?? catalogue.inspect(shape, target);
    const ofAds = adChecks(shape.spec, shape.ad, target, options);
    // That no node has it all says nothing new, once one part is lacking.
    const checks = [...own.checks.filter(({ what }) => what !== 'node sizes' || ofAds.every(({ ok }) => ok)), ...ofAds];
    const failed = checks.find(({ what, ok }) => what === 'resource' && !ok) ?? checks.find(({ ok }) => !ok);
    const row = { resource: login.resource.name, target: partition.name, checks, measuredAt: login.surveyedAt };
    if (failed)
      return {
        ...row,
        verdict: 'never',
        reason: failed.objection ?? `${failed.what}: needs ${failed.needed}; has ${failed.offered}`,
      };
    if (!offer)
      return {
        ...row,
        verdict: 'unavailable',
        reason: own.obstacle ?? 'Paused for this array, whose jobs fail here at once',
      };
    const { startsNow, wait, score, rank } = offer;
    return {
      ...row,
      verdict: startsNow ? 'now' : 'later',
      reason: describeOffer(offer),
      wait: isForecast(job, offer, grid) ? wait : undefined,
      score,
      rank: shape.spec.rank ? rank : undefined,
    };
  };
  const without = (resource: string, verdict: TargetRow['verdict'], reason: string): TargetRow => ({
    resource,
    target: '',
    verdict,
    reason,
    checks: [],
  });

  const shown = offers
    .filter(({ target }, at) => target.login.hasQueue || at < MACHINE_ROWS)
    .map(({ target }) => target);
  const rest: { row: TargetRow; cpus: number }[] = [];
  let machines = shown.filter(({ login }) => !login.hasQueue).length;
  let omitted = 0;
  for (const [site, [any]] of catalogue.sites) {
    // Another user's pilot is no more than a busy part of its cluster.
    if (!any || (any.machine && typeof catalogue.loginAt(site, shape) === 'string')) continue;
    const { name } = any.resource;
    if (!any.hasQueue) {
      if (shown.some(({ login }) => siteOf(login) === site)) continue;
      if (machines >= MACHINE_ROWS && name !== shape.spec.resource) {
        omitted++;
        continue;
      }
      machines++;
    }
    const login = catalogue.loginAt(site, shape);
    const targets = typeof login === 'string' ? [] : catalogue.targetsOf(login.id);
    for (const target of targets.filter((each) => !shown.includes(each)))
      rest.push({ row: rowOf(target), cpus: target.cpus });
    if (targets.length) continue;
    const isNamed = (shape.spec.resource ?? name) === name;
    const reason = !isNamed
      ? `The job names ${shape.spec.resource}`
      : typeof login === 'string'
        ? login
        : login.survey && 'It has no partition that this login may use';
    rest.push({
      row: reason
        ? without(name, 'never', reason)
        : without(name, 'unavailable', obstacleAt(login as typeof any) ?? ''),
      cpus: 0,
    });
  }
  const known = new Set(Array.from(catalogue.logins.values(), ({ resource }) => resource.name));
  for (const name of catalogue.resources.filter((each) => !known.has(each)))
    rest.push({ row: without(name, 'never', 'You have no login there'), cpus: 0 });

  const distance = ({ verdict, checks }: TargetRow): number =>
    verdict === 'unavailable'
      ? 0
      : sum(checks, ({ ok, what }) => (ok ? 0 : ['feature', 'resource'].includes(what) ? 10 : 1)) || 100;
  rest.sort((a, b) => distance(a.row) - distance(b.row) || b.cpus - a.cpus);
  return { rows: [...shown.map(rowOf), ...rest.map(({ row }) => row)], omitted };
}
