// Scores the targets that suit a job, and puts them in order.
import type { JobSpec } from '../model/job';
import { counted } from '../model/units';
import { isUsable, type Match } from './catalogue';
import type { Barrier, Grid } from './grid';
import type { Entry } from './ledger';
import { siteOf, type Target } from './target';

/** Stands for the length of a job that gives no time, and of other people's jobs. */
const TYPICAL_SECONDS = 3600;

export interface Offer extends Match {
  startsNow: boolean;
  /** Why the job cannot be sent there at this moment. */
  barrier?: Barrier;
  startSeconds: number;
  /** Expected seconds until the job would finish. */
  score: number;
  freeCpus: number;
  pendingCpus: number;
}

export function isOpen(job: Entry, match: Match, grid: Grid): boolean {
  return isUsable(match) && !grid.isPaused(job, siteOf(match.target.login));
}

/** Of the matches that are open, best first. */
export function rankOffers(job: Entry, matches: Match[], grid: Grid): Offer[] {
  return matches
    .filter((match) => isOpen(job, match, grid))
    .map((match) => offerOf(job, match, grid))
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

function offerOf(job: Entry, match: Match, grid: Grid): Offer {
  const { target } = match;
  const { spec } = job;
  const load = grid.loadOf(target.login);
  const [freeCpus, pendingCpus] = [load.freeCpus(target), load.pendingCpus(target)];
  const barrier = grid.barrier(job, match);
  const startsNow = !barrier && load.startsNow(target, spec);
  const backlog = Math.max(spec.cpus, spec.cpus + pendingCpus - freeCpus) / target.cpus;
  const startSeconds = startsNow ? 0 : Math.ceil(backlog * TYPICAL_SECONDS);
  const runSeconds = Math.ceil((spec.timeSeconds ?? TYPICAL_SECONDS) / (target.login.resource.speed ?? 1));
  return { ...match, barrier, startsNow, startSeconds, score: startSeconds + runSeconds, freeCpus, pendingCpus };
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
    pendingCpus - freeCpus,
    spec.timeSeconds ? 0 : -(target.partition.maxTimeSeconds ?? Infinity),
    target.partition.isDefault ? 0 : 1,
    target.login.id,
  ];
}

function compare(a: number[], b: number[]): number {
  const at = a.findIndex((value, index) => value !== b[index]);
  return at < 0 ? 0 : (a[at] as number) - (b[at] as number);
}
