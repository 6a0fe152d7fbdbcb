// Lets jobs go once those that they come after have succeeded.

import { lineageOf } from '../model/ids';
import { firstUnsuccessful } from '../store/live';
import type { JobRecord, SubmissionRecord } from '../store/records';
import type { Context } from './context';
import { Loop } from './loop';
import { isDependent } from './queue';

export const waitsFor = ({ spec }: SubmissionRecord): string => `It waits for ${spec.after.join(', ')} to succeed.`;

export class Dependencies {
  /** By the id of the job or array that they wait for. */
  private readonly dependents = new Map<string, Set<SubmissionRecord>>();
  private readonly due = new Set<SubmissionRecord>();
  private readonly loop = new Loop(() => this.step());

  constructor(private readonly context: Context) {
    context.queue.on('waiting', (submission) => this.watch(submission)).on('ended', (job) => this.noteEnd(job));
  }

  /** Resolves once every waiting job has been looked at. */
  settle(): Promise<void> {
    return this.loop.wake();
  }

  stop(): Promise<void> {
    return this.loop.stop();
  }

  private watch(submission: SubmissionRecord): void {
    if (this.due.has(submission)) return;
    this.due.add(submission);
    void this.loop.wake();
  }

  private noteEnd({ id, state, submission }: JobRecord): void {
    const decidesAll = state !== 'succeeded' || !submission.jobs.size;
    for (const predecessor of lineageOf(id).filter((whole) => decidesAll || whole !== `${submission.id}`)) {
      for (const dependent of this.dependents.get(predecessor) ?? []) this.watch(dependent);
      this.dependents.delete(predecessor);
    }
  }

  /** The store has the last word, since a predecessor that has ended is no longer in memory. */
  private async step(): Promise<undefined> {
    const { db, journal, queue } = this.context;
    const due = [...this.due];
    this.due.clear();
    const predecessors = new Set(due.flatMap(({ spec }) => spec.after));
    // Listening first, so that an end which the queries miss brings another look.
    for (const submission of due) {
      for (const id of submission.spec.after)
        this.dependents.set(id, (this.dependents.get(id) ?? new Set<SubmissionRecord>()).add(submission));
    }
    if (due.length) await journal.flush();
    const states = new Map<string, Awaited<ReturnType<typeof firstUnsuccessful>>>();
    for (const id of predecessors) states.set(id, await firstUnsuccessful(db, id));

    for (const submission of due) {
      const open = submission.spec.after.flatMap((id) => states.get(id) ?? []);
      const failed = open.find(({ state }) => state === 'failed' || state === 'cancelled');
      const waiting = [...submission.jobs].filter((job) => job.state === 'waiting' && isDependent(job));
      if (open.length && !failed) {
        const [first] = waiting;
        if (first && !first.reason) journal.job(Object.assign(first, { reason: waitsFor(submission) }));
        continue;
      }
      for (const id of submission.spec.after) this.forget(id, submission);
      for (const job of waiting) {
        if (failed) {
          const message = `Job ${failed.id}, which it comes after, ${failed.state === 'failed' ? 'failed' : 'was cancelled'}.`;
          queue.end(job, { cause: 'predecessor', message });
        } else {
          job.progress.unblocked = true;
          queue.requeue(job, 'The jobs that it comes after have succeeded.');
        }
      }
    }
  }

  private forget(id: string, submission: SubmissionRecord): void {
    const dependents = this.dependents.get(id);
    if (dependents?.delete(submission) && !dependents.size) this.dependents.delete(id);
  }
}
