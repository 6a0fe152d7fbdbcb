// Why a job waits, from the same matches, offers and barriers that place it.
import { type Explanation, type TargetRow, targetName } from '../model/explanation';
import { counted } from '../model/units';
import type { Match } from './catalogue';
import type { Grid } from './grid';
import type { Batch, Entry } from './ledger';
import { analyse } from './matching';
import { isForecast, type Offer, offersFor, rankOffers } from './offers';
import { countAhead, isAt, queueOf } from './outlooks';
import { MACHINE_ROWS, rowsOf } from './rows';
import type { Shape } from './shape';
import { siteOf, type Target } from './target';

export function matchesOf(shape: Shape, { catalogue, now }: Grid, machines: number = MACHINE_ROWS): Match[] {
  return [
    ...catalogue.clusterMatches(shape, now),
    ...catalogue.machineMatches(shape, now, machines, ({ fits }) => fits),
  ];
}

/** A resource that has never answered may turn out to suit. */
export function couldRun(shape: Shape, grid: Grid): boolean {
  if (shape.refusal) return false;
  if (matchesOf(shape, grid, 1).some(({ fits }) => fits)) return true;
  return [...grid.catalogue.logins.values()].some(
    (login) =>
      !login.survey &&
      (shape.spec.resource ?? login.resource.name) === login.resource.name &&
      grid.catalogue.loginAt(siteOf(login), shape) === login,
  );
}

/** Also those of busy machines, which a cycle does not look at. */
export function offersToExplain(
  job: Entry,
  grid: Grid,
  machines: number,
  queue?: Batch[],
): { offers: Offer[]; matches: Map<Target, Match> } {
  const all = [...offersFor(job, grid, machines), ...matchesOf(grid.shapeOf(job), grid, machines)];
  const matches = new Map(all.map((match) => [match.target, match]));
  return { offers: rankOffers(job, [...matches.values()], grid, queue), matches };
}

/** `inFull` costs a forecast for every target, or an evaluation of every clause on each. */
export function explain(job: Entry, grid: Grid, inFull: boolean): Explanation {
  const { catalogue, ledger, holds, now } = grid;
  const shape = grid.shapeOf(job);
  const queue = inFull ? queueOf(grid) : undefined;
  const { offers, matches } = offersToExplain(job, grid, MACHINE_ROWS, queue);
  const { rows, omitted } = rowsOf(job, offers, matches, grid);
  const runnable = couldRun(shape, grid);
  const reservedStart = holds.all().find((hold) => hold.job.id === job.id)?.promisedAt;
  const turn = ledger.balance.turns?.get(ledger.queued.get(job.id)?.batch.first.id ?? '');

  const explanation: Explanation = {
    summary: runnable ? whyItWaits(job, offers, rows, grid) : whyNever(shape, rows, grid),
    runnable,
    rows,
    omitted: omitted || undefined,
    priority: job.place ? undefined : ledger.priority(job, now),
    start: startOf(job, offers, grid),
    ahead: queue && !job.place ? countAhead(job, queue, grid) : undefined,
    planned: turn === undefined ? undefined : { turn: turn + 1, gap: grid.planGap },
    reservedStart: reservedStart === Infinity ? undefined : reservedStart,
  };
  if (runnable || shape.refusal || !inFull) return explanation;
  const ads = targetsFor(shape, grid).map(({ ad }) => ad);
  const { clauses, suggestions } = analyse(shape.ad, ads, now);
  const analysis = { targets: ads.length, clauses, suggestions: suggestions.map(({ text }) => text) };
  return catalogue.logins.size ? { ...explanation, analysis } : explanation;
}

function startOf(job: Entry, offers: Offer[], grid: Grid): Explanation['start'] {
  const offer = offers.find((each) => (!job.place || isAt(job, each.target)) && isForecast(job, each, grid));
  return (
    offer?.wait && { resource: offer.target.login.resource.name, target: offer.target.partition.name, wait: offer.wait }
  );
}

/** Those under the logins that the job's owner would use. */
export function targetsFor(shape: Shape, { catalogue }: Grid): Target[] {
  return [...catalogue.sites.keys()].flatMap((site) => {
    const login = catalogue.loginAt(site, shape);
    return typeof login === 'string' ? [] : catalogue.targetsOf(login.id);
  });
}

function whyNever({ refusal, spec: { resource } }: Shape, rows: TargetRow[], { catalogue }: Grid): string {
  if (refusal) return `${refusal}.`;
  const nearest = rows.find((row) => row.resource === resource) ?? rows[0];
  if (!nearest) return 'No resource is registered.';
  if (resource && nearest.resource !== resource) {
    return `No resource is named ${resource}. There are: ${catalogue.resources.slice(0, MACHINE_ROWS).join(', ')}.`;
  }
  return `No registered resource can run this job. The nearest is ${targetName(nearest.resource, nearest.target)}: ${nearest.reason}.`;
}

function whyItWaits(job: Entry, offers: Offer[], rows: TargetRow[], grid: Grid): string {
  const { shape, spec, task } = job;
  const nameOf = ({ target }: Offer): string => targetName(target.login.resource.name, target.partition.name);
  const short = job.place ? undefined : grid.ledger.gauges.shortOf(shape.claims);
  const [best] = offers;
  if (grid.isClosed(shape)) return `It waits for the queue ${shape.queue?.name} to open.`;
  if (short) return `It waits because other jobs fill ${short.label()}.`;
  if (!best) return `It waits for ${rows[0]?.resource}. ${rows[0]?.reason.replace(/\.$/, '')}.`;
  if (grid.turnsLeft(job) <= 0) {
    const limit = spec.array?.limit ?? task?.cap ?? 0;
    return `It waits for its turn: the ${spec.array?.limit ? 'array' : 'workflow'} allows ${counted(limit, 'job')} at a time.`;
  }
  const taker = offers.find(({ barrier }) => !barrier);
  if (!taker) return `It waits in the broker. At ${nameOf(best)}, ${best.barrier?.text}.`;
  return taker.startsNow
    ? `It can start now on ${nameOf(taker)}.`
    : `It should finish first on ${nameOf(taker)}, after a wait there.`;
}
