// The promises, checked by comparing what the store says with what the clusters know.
import { groupBy } from '../../server/model/lists';
import { type Cause, isFinal, type JobState, type Outcome } from '../../server/model/states';
import type { Database } from '../../server/store/database';
import type { Cluster, Ending, NativeJob, Run } from './cluster';
import { outputHashOf } from './site';
import type { Wish } from './users';

export interface Facts {
  wishes: Map<string, Wish>;
  clusters: Cluster[];
  /** The attempts of which the scheduler showed no record. */
  unlisted: Set<string>;
  /** By attempt: when the engine stopped following it. */
  closedAt: Map<string, number>;
}

interface Attempt {
  id: string;
  outcome?: Outcome;
  hashes: string[];
}

const INTERRUPTED: Cause[] = ['preempted', 'nodeFailure', 'lost'];
const TRUE_CAUSES: Record<Exclude<Ending, 'exit'>, Cause[]> = {
  memory: ['memory'],
  walltime: ['walltime'],
  killed: ['signal'],
  preempted: INTERRUPTED,
  requeued: INTERRUPTED,
  nodeFailure: INTERRUPTED,
  forgotten: INTERRUPTED,
  cancelled: [],
};
const FAILURES: Cause[] = ['exit', 'memory', 'walltime', 'signal'];

export const isLeftInQueue = ({ launch, state, lingers }: NativeJob): boolean =>
  launch !== undefined && (state !== 'ended' || lingers);

export const littered = ({ folders, runs }: Cluster): string[] =>
  runs.flatMap(({ attempt }) => (folders.get(attempt)?.isDiscarded ? [] : attempt));

/** Each line starts with the promise that was broken. */
export async function violations(db: Database, facts: Facts): Promise<string[]> {
  const rows = await db.job.findMany({
    include: { attempts: { include: { files: true }, orderBy: { number: 'asc' } } },
  });
  const runs = groupBy(
    facts.clusters.flatMap((cluster) => cluster.runs).sort((a, b) => a.startedAt - b.startedAt),
    ({ job }) => job,
  );
  const found = facts.clusters.flatMap((cluster) => [...leftBehind(cluster, facts)]);
  for (const [id, wish] of facts.wishes) {
    const row = rows.find((job) => job.id === id);
    const attempts = (row?.attempts ?? []).map((attempt) => ({
      id: attempt.id,
      outcome: (attempt.outcome as Outcome | null) ?? undefined,
      hashes: attempt.files.map(({ hash }) => hash),
    }));
    const own = runs.get(id) ?? [];
    found.push(...repeats(id, wish, own, attempts));
    if (!row || !isFinal(row.state as JobState)) found.push(`lost: job ${id} is still ${row?.state}: ${row?.reason}`);
    else found.push(...wrongEnd(id, row.cause as Cause, wish, attempts));
    for (const attempt of attempts) {
      const run = own.find((each) => each.attempt === attempt.id);
      found.push(...wrongOutcome(attempt, run, wish, facts.unlisted.has(attempt.id)));
    }
  }
  return found;
}

function* leftBehind(cluster: Cluster, { closedAt }: Facts): Generator<string> {
  const { kind } = cluster.scheduler;
  for (const { number, state } of cluster.queue.filter(isLeftInQueue))
    yield `orphan: ${kind} still has ${number}, ${state}`;
  for (const { attempt, endedAt = Infinity } of cluster.runs) {
    if (endedAt > (closedAt.get(attempt) ?? Infinity)) yield `orphan: ${attempt} ran on after it was given up`;
  }
  for (const attempt of littered(cluster)) yield `litter: the folder of ${attempt} is still at ${kind}`;
  for (const what of cluster.trespasses) yield `trespass: ${what} at ${kind}, which is not the broker's`;
}

function* repeats(id: string, { file }: Wish, runs: Run[], attempts: Attempt[]): Generator<string> {
  const outcomeOf = (run: Run): Outcome | undefined => attempts.find((each) => each.id === run.attempt)?.outcome;
  let failures = 0;
  for (const [at, run] of runs.entries()) {
    if (!attempts.some((each) => each.id === run.attempt)) yield `orphan: ${run.attempt} ran without a record`;
    const next = runs[at + 1];
    if (!next) return;
    const hasFailed = FAILURES.includes(outcomeOf(run)?.cause as Cause);
    if (next.attempt === run.attempt) yield `twice: ${run.attempt} ran twice`;
    else if (next.startedAt < (run.endedAt ?? Infinity)) yield `twice: job ${id} ran in two places at once`;
    else if (outcomeOf(run)?.cause === 'success') yield `twice: job ${id} ran again after its success`;
    else if (hasFailed ? ++failures > Number(file.retries) : !file.rerun)
      yield `twice: job ${id} ran more often than it may`;
  }
}

function* wrongEnd(id: string, cause: Cause, { file, asked }: Wish, attempts: Attempt[]): Generator<string> {
  const causes = attempts.map(({ outcome }) => outcome?.cause as Cause);
  const isExplained =
    cause === 'cancelled' ? asked.cancel : cause === 'predecessor' ? file.after : cause === causes.at(-1);
  if (!isExplained) yield `wrong: job ${id} ended as ${cause}, after ${causes.join(', ') || 'no attempt'}`;
  const hasRetriesLeft = causes.filter((each) => FAILURES.includes(each)).length <= Number(file.retries);
  const isOwedMore = FAILURES.includes(cause)
    ? hasRetriesLeft
    : INTERRUPTED.includes(cause)
      ? file.rerun
      : cause === 'withdrawn';
  if (isOwedMore && !asked.cancel) yield `lost: job ${id} was given up as ${cause}`;
}

function* wrongOutcome(attempt: Attempt, run: Run | undefined, wish: Wish, isUnlisted: boolean): Generator<string> {
  const { id, outcome, hashes } = attempt;
  if (!outcome) return;
  const { cause, exitCode, usage, message } = outcome;
  if (!fairCauses(run, wish, isUnlisted).includes(cause)) {
    yield `wrong: ${id} ${run ? `ended by ${run.ending}` : 'never ran'}, but is recorded as ${cause}: ${message}`;
  } else if (run && (cause === 'success' || cause === 'exit')) {
    const seconds = ((run.endedAt as number) - run.startedAt) / 1000;
    if (exitCode !== run.code) yield `wrong: ${id} exited with ${run.code}, not ${exitCode}`;
    if (cause === 'success' && hashes.join() !== outputHashOf(id)) yield `wrong: ${id} lacks its own output`;
    if (Math.abs((usage?.wallSeconds ?? 0) - seconds) > 1)
      yield `wrong: ${id} ran ${seconds} s, not ${usage?.wallSeconds}`;
  }
}

function fairCauses(run: Run | undefined, { asked }: Wish, isUnlisted: boolean): Cause[] {
  const wanted: Cause[] = asked.cancel ? ['cancelled'] : [];
  // What a command exits with after it was told to leave is not its result.
  if (asked.migrate) wanted.push('preempted');
  if (!run) return [...wanted, 'withdrawn', 'lost'];
  if (!run.ending) return [];
  if (run.ending === 'exit') return [...wanted, run.code ? 'exit' : 'success'];
  // Where the scheduler has no record of a job, the wrapper's mark is all that there is to go by.
  const byMark: Cause = !run.mark ? 'lost' : run.mark.endsWith('stopped') ? 'signal' : 'success';
  return [...wanted, ...TRUE_CAUSES[run.ending], ...(isUnlisted && run.ending !== 'cancelled' ? [byMark] : [])];
}
