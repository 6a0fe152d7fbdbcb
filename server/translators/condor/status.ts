import { z } from 'zod';
import { attemptId } from '../../model/ids';
import type { Task } from '../../model/launch';
import { CLAIM_TAKEN, type NativeStatus, type Verdict } from '../../model/native';
import { KiB } from '../../model/units';
import { ask, batches, quote, siteWords } from '../shell';
import type { Conversation } from '../translator';
import { number, readAds, text } from './ads';
import { ATTEMPT } from './description';

const jobAd = z.object({
  [ATTEMPT]: z.string(),
  ClusterId: z.number(),
  JobStatus: z.number(),
  NumJobStarts: number,
  HoldReasonCode: number,
  HoldReason: text,
  RemoveReason: text,
  ExitBySignal: z.boolean().optional().catch(undefined),
  ExitCode: number,
  ExitSignal: number,
  RemoteHost: text,
  LastRemoteHost: text,
  RemoteWallClockTime: number,
  RemoteUserCpu: number,
  RemoteSysCpu: number,
  ResidentSetSize_RAW: number,
});
export type JobAd = z.output<typeof jobAd>;

export const STATUS = { idle: 1, running: 2, removed: 3, completed: 4, held: 5, sending: 6, suspended: 7 } as const;

/** By condor_hold, and by `hold = true`. Any other hold is HTCondor's way to report a failure. */
export const PLAIN_HOLDS: number[] = [1, 15];
const HOLD_VERDICTS: Record<number, Verdict> = { 1: 'cancelled', 12: 'siteError', 46: 'walltime', 47: 'walltime' };

/** The reason that a withdrawal leaves in the ad, so that it is not taken for a person's cancellation. */
export const WITHDRAWAL = 'gridbroker-withdrawal';

const FORMAT = `-json -attributes ${Object.keys(jobAd.shape).join(',')}`;

type Slot = Pick<Task, 'token' | 'slot'>;
export const keyOf = ({ token, slot }: Slot): string => attemptId(token, slot);

/** Constraints, short enough for a command line, that together select these tasks. */
export const selections = (tasks: Slot[]): { constraint: string; count: number }[] =>
  batches(tasks, 2000).map((batch) => ({
    constraint: `stringListMember(${ATTEMPT}, "${batch.map(keyOf).join(',')}")`,
    count: batch.length,
  }));

const byKey = (ads: JobAd[]): Map<string, JobAd> => new Map(ads.map((ad) => [ad[ATTEMPT], ad]));

/** The ads of the account's jobs in the queue, and from the history those of the tasks that have left it. By `keyOf`. */
export function* jobAds(tasks: Slot[]): Conversation<{ queued: Map<string, JobAd>; past: Map<string, JobAd> }> {
  const listing = yield* ask(`condor_q "$(id -un)" -constraint '${ATTEMPT} =!= undefined' ${FORMAT}`);
  // An empty queue prints nothing at all. The history then has to answer before any job counts as gone.
  const queued = byKey(listing.trim() ? readAds('condor_q', jobAd, listing) : []);
  const past: JobAd[] = [];
  for (const { constraint, count } of selections(tasks.filter((task) => !queued.has(keyOf(task))))) {
    const reply = yield `condor_history -constraint ${quote(constraint)} -match ${count} ${FORMAT}`;
    if (/HISTORY is (unset|not defined)/.test(reply.stderr)) break;
    if (reply.status !== 0) throw new Error(siteWords(reply));
    past.push(...readAds('condor_history', jobAd, reply.stdout));
  }
  return { queued, past: byKey(past) };
}

function verdictOf(reason: string | undefined, otherwise: Verdict): Verdict {
  if (/memory/i.test(reason ?? '')) return 'memory';
  return /duration|(wall|run) ?time|time limit/i.test(reason ?? '') ? 'walltime' : otherwise;
}

function statusOf(ad: JobAd, isQueued: boolean): NativeStatus | undefined {
  const node = (ad.RemoteHost ?? ad.LastRemoteHost)?.replace(/^.*@/, '');
  const usage = {
    wallSeconds: ad.RemoteWallClockTime,
    cpuSeconds: (ad.RemoteUserCpu ?? 0) + (ad.RemoteSysCpu ?? 0),
    maxMemoryBytes: (ad.ResidentSetSize_RAW ?? 0) * KiB || undefined,
  };
  const ended = { state: 'ended', node, usage } as const;
  const { HoldReason: reason, HoldReasonCode: code = 0 } = ad;
  switch (ad.JobStatus) {
    case STATUS.idle:
      if (!ad.NumJobStarts) return { state: 'pending' };
      return { ...ended, verdict: 'preempted', message: 'HTCondor evicted the job', lingers: true };
    case STATUS.running:
    case STATUS.sending:
      return { state: 'running', node, usage };
    case STATUS.suspended:
      return { state: 'suspended', node, usage };
    case STATUS.held:
      if (ad.NumJobStarts) {
        return {
          ...ended,
          verdict: HOLD_VERDICTS[code] ?? verdictOf(reason, 'siteError'),
          message: reason,
          lingers: true,
        };
      }
      return PLAIN_HOLDS.includes(code)
        ? { state: 'held', reason }
        : { state: 'stuck', reason: reason ?? `hold ${code}` };
    case STATUS.removed:
      // Until it leaves the queue, its files may still be on their way back.
      if (isQueued) return undefined;
      if (ad.RemoveReason?.includes(WITHDRAWAL)) return { ...ended, verdict: 'finished', exitCode: CLAIM_TAKEN };
      return { ...ended, verdict: verdictOf(ad.RemoveReason, 'cancelled'), message: ad.RemoveReason };
    case STATUS.completed:
      return {
        ...ended,
        verdict: 'finished',
        ...(ad.ExitBySignal ? { signal: ad.ExitSignal } : { exitCode: ad.ExitCode }),
      };
    default:
      return undefined;
  }
}

export function* status(tasks: Task[]): Conversation<Map<string, NativeStatus>> {
  const { queued, past } = yield* jobAds(tasks);
  const statuses = new Map<string, NativeStatus>();
  for (const task of tasks) {
    const ad = queued.get(keyOf(task)) ?? past.get(keyOf(task));
    const news: NativeStatus | undefined = ad ? statusOf(ad, queued.has(keyOf(task))) : { state: 'gone' };
    if (news) statuses.set(task.id, news);
  }
  return statuses;
}
