// What jobs face at the grid's targets, for forecasts and plans.
import { targetName } from '../model/explanation';
import { sum } from '../model/lists';
import { isUsable } from './catalogue';
import { type Bunch, lineUp, type Outlook, turnIn, WINDOW, type Work, workOf } from './forecast/outlook';
import type { Grid } from './grid';
import { type Batch, type Entry, isPending } from './ledger';
import { TYPICAL_SECONDS } from './queueing/run-times';
import { siteOf, type Target } from './target';
import type { Login } from './types';

/** Of other people's jobs a survey tells only the cpus, so they stand as a few jobs of a typical length. */
const STRANGERS = 8;

/** What waits are learned under. A cluster's pilots come and go, so they share one name. */
export function learnedAs({ resource, machine }: Login, partition: string): string {
  return machine ? `${resource.name} pilots` : targetName(resource.name, partition);
}

function strangers(cpus: number, count: number, isRunning: boolean): Work[] {
  return Array.from({ length: Math.min(count, cpus) }, (_, at, pieces = Math.min(count, cpus)) => ({
    cpus: Math.floor((cpus + at) / pieces),
    limitSeconds: TYPICAL_SECONDS,
    predictedSeconds: TYPICAL_SECONDS,
    ageSeconds: isRunning ? (TYPICAL_SECONDS * at) / pieces : 0,
  }));
}

/** The survey's figures, with our own jobs in place of as much of them as they explain. */
export function workAt(target: Target, grid: Grid): { running: Work[]; pending: Work[]; own: Entry[] } {
  const { login, partition } = target;
  const load = grid.loadOf(login);
  const ours = [...grid.ledger.at(siteOf(login))].filter(
    ({ place }) => place.partition === partition.name && !place.held,
  );
  const waiting = ours.filter(isPending).sort((a, b) => a.queuedAt - b.queuedAt || a.submission - b.submission);
  // Those that the load does not count as pending have found room, though we have not yet seen them start.
  let othersPending = load.pendingCpus(target);
  let firstOwn = waiting.length;
  for (const { spec } of waiting.toReversed()) {
    if (spec.cpus > othersPending) break;
    othersPending -= spec.cpus;
    firstOwn--;
  }
  const own = waiting.slice(firstOwn);
  const running = [
    ...ours.filter((job) => !isPending(job)).map((job) => workOf(job, grid.now)),
    ...waiting.slice(0, firstOwn).map((job) => ({ ...workOf(job, grid.now), ageSeconds: 0 })),
  ];
  const othersRunning = Math.max(0, target.cpus - load.freeCpus(target) - sum(running, ({ cpus }) => cpus));
  const pieces = Math.min(
    WINDOW.ahead,
    Math.max(partition.pendingJobs - own.length, Math.ceil(othersPending / target.cpus)),
  );
  return {
    running: [...running, ...strangers(othersRunning, STRANGERS, true)],
    pending: strangers(othersPending, pieces, false).map((work) => narrowed(work, target.cpus)),
    own,
  };
}

/** The same work on no more cpus than there are. */
function narrowed(work: Work, most: number): Work {
  const seconds = work.predictedSeconds * Math.max(1, work.cpus / most);
  return { ...work, cpus: Math.min(work.cpus, most), limitSeconds: seconds, predictedSeconds: seconds };
}

/** The head of the broker's queue in the order of service. Never call it within a cycle. */
export function queueOf({ ledger, holds, now }: Grid): Batch[] {
  const reserved = holds
    .all()
    .flatMap(({ job, promisedAt }) => (promisedAt !== undefined && ledger.queued.get(job.id)?.batch) || []);
  return [...new Set([...reserved, ...ledger.lines.inOrder(now, WINDOW.lookedAt)])];
}

export const isAt = ({ place }: Entry, { login, partition }: Target): boolean =>
  place?.login === login.id && place.partition === partition.name;

/** Undefined for a job beyond the head of the queue. */
export function countAhead(job: Entry, queue: Batch[], { ledger, now }: Grid): number | undefined {
  const batch = ledger.queued.get(job.id)?.batch;
  const turn = turnIn(queue, batch?.first ?? job, ledger, now);
  if (turn >= WINDOW.lookedAt) return undefined;
  return sum(queue.slice(0, turn), ({ jobs }) => jobs.size) + (batch ? placeIn(batch, job.id) : 0);
}

/** How many of a batch's jobs are before this one, or -1. */
function placeIn({ jobs }: Batch, id: string): number {
  return jobs.has(id) ? [...jobs].indexOf(id) : -1;
}

/** `queue` is what the broker has yet to serve, and is empty when the job's turn has come. Undefined if it has found room. */
export function outlookAt(job: Entry, target: Target, grid: Grid, queue: Batch[]): Outlook | undefined {
  const { ledger, catalogue, now } = grid;
  const { running, pending, own } = workAt(target, grid);
  const works = (jobs: Entry[]): Work[] => jobs.map((other) => workOf(other, now));
  const turn = own.findIndex(({ id }) => id === job.id);
  if (isAt(job, target)) {
    if (turn < 0) return undefined;
    const [ahead, behind] = [[...pending, ...works(own.slice(0, turn))], works(own.slice(turn + 1))];
    return { cpus: target.cpus, running, ahead, behind, job: workOf(job, now) };
  }

  // For each shape that could come here, among how many sites it chooses.
  const choices = new Map(
    [...new Set(queue.map(({ first }) => grid.shapeOf(first)))].flatMap((shape) => {
      const match = catalogue.matchAt(shape, target, now);
      return match && isUsable(match) && !grid.isClosed(shape) ? [[shape, Math.max(1, grid.choices(shape))]] : [];
    }),
  );
  const rivals = queue.flatMap((batch): Bunch[] => {
    const { first, jobs } = batch;
    const sites = choices.get(grid.shapeOf(first));
    if (!sites) return [];
    // Jobs that have a choice spread over it.
    const part = (count: number): number => Math.round(count / sites);
    const before = placeIn(batch, job.id);
    if (before < 0) return [{ first, count: Math.max(0, Math.min(part(jobs.size), grid.turnsLeft(first))) }];
    return [
      { first: { ...first, id: '' }, count: part(before) },
      { first: job, count: 1 },
    ];
  });
  const { ahead, ...rest } = lineUp(job, rivals, ledger, now);
  return { cpus: target.cpus, running, ahead: [...pending, ...works(own), ...ahead], ...rest, isBlocked: true };
}
