import { type Explanation, type TargetRow, targetName } from '../model/explanation';
import { counted } from '../model/units';
import { type Grid, isOpen, type Offer } from './grid';
import type { Entry } from './ledger';

const nameOf = ({ resource, target }: Offer): string => targetName(resource, target?.partition.name);

export function explain(job: Entry, grid: Grid): Explanation {
  const offers = grid.offers(job);
  return {
    summary: summarise(job, offers, grid),
    runnable: offers.some(({ fits }) => fits),
    rows: offers.map(
      ({ resource, target, login, verdict, reason, checks, rank, startSeconds, score }): TargetRow => ({
        resource,
        target: target?.partition.name ?? '',
        verdict,
        reason,
        checks,
        rank,
        startSeconds,
        score,
        measuredAt: login?.survey && login.surveyedAt,
      }),
    ),
  };
}

function summarise(job: Entry, offers: Offer[], grid: Grid): string {
  const [best] = offers;
  const { resource, array } = job.spec;
  if (!best) return 'No resource is registered.';
  if (resource && !offers.some((offer) => offer.resource === resource)) {
    const names = [...new Set(offers.map((offer) => offer.resource))];
    return `No resource is named ${resource}. There are: ${names.join(', ')}.`;
  }
  if (!best.fits) {
    const nearest = offers.find((offer) => offer.resource === resource) ?? best;
    return `No registered resource can run this job. The nearest is ${nameOf(nearest)}: ${nearest.reason}.`;
  }
  if (!isOpen(best)) return `It waits for ${best.resource}. ${best.reason.replace(/\.$/, '')}.`;
  if (array?.limit && grid.arrayRoom(job) <= 0) {
    return `It waits for its turn: the array allows ${counted(array.limit, 'job')} at a time.`;
  }
  const taker = offers.filter(isOpen).find(({ target }) => !grid.barrier(job, target));
  if (!taker) return `It waits in the broker for room. At ${nameOf(best)}, ${grid.barrier(job, best.target)}.`;
  return taker.verdict === 'now'
    ? `It can start now on ${nameOf(taker)}.`
    : `It should finish first on ${nameOf(taker)}, after a wait there.`;
}
