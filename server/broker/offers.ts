// Scores the targets that suit a job, and puts them in order.
import type { JobSpec } from '../model/job';
import { counted } from '../model/units';
import { isAtOnce, NO_WAIT, type Wait } from '../model/wait';
import { isUsable, type Match } from './catalogue';
import type { Outlook } from './forecast/outlook';
import type { Barrier, Grid } from './grid';
import type { Batch, Entry } from './ledger';
import { isAt, learnedAs, outlookAt } from './outlooks';
import { fitOf } from './queueing/fit';
import { TYPICAL_SECONDS } from './queueing/run-times';
import { siteOf, type Target } from './target';

export interface Offer extends Match {
  startsNow: boolean;
  /** Why the job cannot be sent there at this moment. */
  barrier?: Barrier;
  /** What the wait rests on, unless there is room. */
  outlook?: Outlook;
  /** In a cycle it is forecast only where that can change the choice. */
  wait?: Wait;
  /** Expected seconds until the job would finish, or Infinity without a wait. */
  score: number;
  freeCpus: number;
  pendingCpus: number;
}

export function isOpen(job: Entry, match: Match, grid: Grid): boolean {
  return isUsable(match) && !grid.isPaused(job, siteOf(match.target.login));
}

/** Of the matches that are open, best first. With the broker's queue, which a cycle does not give, each has a wait. */
export function rankOffers(job: Entry, matches: Match[], grid: Grid, queue?: Batch[]): Offer[] {
  return matches
    .filter((match) => isOpen(job, match, grid))
    .map((match) => offerOf(job, match, grid, matches.length > 1, queue))
    .map((offer) => ({ offer, key: sortKey(offer, job.spec) }))
    .sort((a, b) => compare(a.key, b.key))
    .map(({ offer }) => offer);
}

/** Leaves out machines that the job has seen since they last changed, and those that cannot help it. */
interface Narrowing {
  since?: number;
  isOfUse?(target: Target): boolean;
}

/** The clusters, and the best `count` of the machines with room that would take the job. */
export function offersFor(job: Entry, grid: Grid, count: number, { since, isOfUse }: Narrowing = {}): Offer[] {
  const { catalogue, vacancies, now } = grid;
  const shape = grid.shapeOf(job);
  const isTaker = (match: Match): boolean => isOpen(job, match, grid) && !grid.barrier(job, match);
  const isWanted = grid.ledger.gauges.shortOf(shape.claims) ? isUsable : isTaker;
  const search = (limit: number) => vacancies.search(shape.ad, now, limit, since, shape.user?.id);
  const machines = catalogue.machineMatches(shape, now, count, isWanted, search, isOfUse);
  return rankOffers(job, [...catalogue.clusterMatches(shape, now), ...machines], grid);
}

function offerOf(job: Entry, match: Match, grid: Grid, hasChoice: boolean, queue: Batch[] | undefined): Offer {
  const { target } = match;
  const { login, partition } = target;
  const { spec } = job;
  const load = grid.loadOf(login);
  const [freeCpus, pendingCpus] = [load.freeCpus(target), load.pendingCpus(target)];
  const barrier = grid.barrier(job, match);
  const startsNow = !barrier && load.startsNow(target, spec);

  const needsOutlook = queue ? !startsNow || isAt(job, target) : !startsNow && !barrier && hasChoice;
  const outlook = needsOutlook ? outlookAt(job, target, grid, queue ?? []) : undefined;
  const forecast = (): Wait => grid.forecaster.forecast(learnedAs(login, partition.name), outlook);
  const wait = !needsOutlook && !startsNow ? undefined : outlook || login.hasQueue ? forecast() : NO_WAIT;
  // A scheduler's few seconds decide nothing, and room comes before the hope of it.
  const startSeconds = !wait ? Infinity : startsNow && isAtOnce(wait) ? 0 : Math.max(1, wait.seconds);
  const runSeconds = Math.ceil((spec.timeSeconds ?? TYPICAL_SECONDS) / (login.resource.speed ?? 1));
  return { ...match, barrier, startsNow, outlook, wait, score: startSeconds + runSeconds, freeCpus, pendingCpus };
}

/** Whether the load decides when the job would start there, and not a rule. */
export function isForecast(job: Entry, { target, barrier }: Offer, grid: Grid): boolean {
  if (isAt(job, target)) return job.place?.startedAt === undefined && !job.place?.held;
  return !grid.isHeldBack(job) && !['limit', 'booking', 'ending'].includes(barrier?.kind ?? '');
}

export function describeOffer({ target, startsNow, barrier, freeCpus, pendingCpus }: Offer): string {
  const load = `${freeCpus} of ${counted(target.cpus, 'cpu')} free${pendingCpus ? `, ${pendingCpus} wanted by pending jobs` : ''}`;
  if (startsNow) return `Can start now: ${load}`;
  return barrier ? `Not now: ${barrier.text} (${load})` : `Busy: ${load}`;
}

/** A job's own Rank chooses among the targets that can start it, and only then among the busy ones. */
function sortKey(
  { startsNow, rank, machineRank, score, freeCpus, pendingCpus, target }: Offer,
  spec: JobSpec,
): number[] {
  return [
    ...(spec.rank ? [startsNow ? 0 : 1, -rank] : []),
    score,
    -machineRank,
    startsNow && !target.login.hasQueue ? fitOf(freeCpus, target.cpus) : pendingCpus - freeCpus,
    spec.timeSeconds ? 0 : -(target.partition.maxTimeSeconds ?? Infinity),
    target.partition.isDefault ? 0 : 1,
    target.login.id,
  ];
}

function compare(a: number[], b: number[]): number {
  const at = a.findIndex((value, index) => value !== b[index]);
  return at < 0 ? 0 : (a[at] as number) - (b[at] as number);
}
