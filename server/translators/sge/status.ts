import type { NativeStatus } from '../../model/native';
import { nativeName } from '../directives';
import { filtered, ifNamedFor } from '../qsub';
import type { Conversation, SubmittedTask } from '../translator';
import { askAccounting, askTimeLimits, ending } from './accounting';
import { askQstat, idsOf, type Job, parseSettings, type Settings } from './replies';

/** The account's jobs that have not ended. */
export function* listJobs(): Conversation<Job[]> {
  return (yield* askQstat('-s prs -u "$(id -un)"', ['JB_name', 'tasks', 'queue_name'])).jobs;
}

export function* status(tasks: SubmittedTask[]): Conversation<Map<string, NativeStatus>> {
  const listed = new Map((yield* listJobs()).flatMap((job) => idsOf(job).map((id) => [id, job] as const)));
  const live = new Map(
    tasks.map(({ id, nativeId, token }) => [id, ifNamedFor(token, listed.get(nativeId), 'JB_name')]),
  );
  const errors = yield* askErrors(tasks.flatMap(({ id }) => live.get(id) ?? []));
  const left = tasks.filter(({ id }) => !live.get(id));
  const records = yield* askAccounting(left.map(({ token }) => token));
  const recordOf = ({ token, nativeId }: SubmittedTask): Settings | undefined =>
    records.get(`${nativeName(token)} ${nativeId}`);
  const timeLimits = yield* askTimeLimits(left.map((task) => recordOf(task) ?? {}));
  const statuses = new Map<string, NativeStatus>();
  for (const task of tasks) {
    const { id } = task;
    const [job, record] = [live.get(id), recordOf(task)];
    if (job) statuses.set(id, statusOf(job, errors.get(job.JB_job_number)));
    else if (record) statuses.set(id, ending(record, timeLimits.get(record.qname)));
    else statuses.set(id, { state: 'gone' });
  }
  return statuses;
}

/** Why the jobs that are in error could not start, by job number. */
function* askErrors(jobs: Job[]): Conversation<Map<string | undefined, string | undefined>> {
  const numbers = new Set(jobs.filter(({ state }) => state.includes('E')).map((job) => job.JB_job_number));
  if (!numbers.size) return new Map();
  const { stdout } = yield filtered(`qstat -j ${[...numbers].join(',')}`, '^(job_number|error reason)');
  // The line goes on "reason 1: 01/02/2027 18:38:20 [1001:16861]: error: can't open...".
  const words = (line: string | undefined): string | undefined => line?.replace(/^reason\s+\d+:\s*(.*?\]: )?/, '');
  return new Map(parseSettings(stdout, 'job_number').map((job) => [job.job_number, words(job.error)]));
}

/** The letters combine: `Eqw` is in error, and `hr` runs in spite of its hold. */
function statusOf({ state, queue_name }: Job, error: string | undefined): NativeStatus {
  const node = queue_name?.split('@')[1];
  if (state.includes('E')) return { state: 'stuck', reason: error ?? `Grid Engine put the job in state ${state}` };
  if (/[sST]/.test(state)) return { state: 'suspended', node };
  if (/[rt]/.test(state)) return { state: 'running', node };
  if (state.includes('h')) return { state: 'held' };
  return { state: 'pending', reason: state.includes('R') ? 'Grid Engine put the job back in its queue' : undefined };
}
