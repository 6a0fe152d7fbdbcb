// Lets a workflow's tasks go as their predecessors succeed, and ends those that can no longer run. All is in memory,
// and is done before the next commit, so a task's end and its consequences are stored together.
import { findClash, type Supply, supplyOf } from '../../model/handover';
import { LIMITS } from '../../model/limits';
import type { Outcome } from '../../model/states';
import { counted } from '../../model/units';
import { type AttemptRecord, type JobRecord, suppliesFor, type TaskRecord, taskIn } from '../../store/records';
import type { Context } from '../context';
import type { Stations } from '../stations';
import { Monitor } from './monitor';
import { isBroken, Run } from './run';

export class Runner {
  private readonly runs = new Map<number, Run>();
  private readonly due = new Map<Run, Set<TaskRecord>>();
  readonly monitor: Monitor;

  constructor(
    private readonly context: Context,
    stations: Stations,
  ) {
    this.monitor = new Monitor(context, stations, this.runs, (run) => this.lookAt(run, run.tasks));
    context.queue.on('adopted', (job) => this.adopt(job)).on('ended', (job) => this.noteEnd(job));
    context.attempts
      .on('collecting', (attempt) => this.pauseFor(attempt))
      .on('closed', (attempt) => this.noteClose(attempt));
  }

  private adopt(job: JobRecord): void {
    const { submission } = job;
    const task = taskIn(job);
    if (!task || !submission.workflow) return;
    const run = this.runs.get(submission.id) ?? new Run(submission, submission.workflow);
    this.runs.set(submission.id, run);
    run.add(task, job);
    if (job.attempt?.phase === 'collecting') this.pauseFor(job.attempt);
    this.lookAt(run, [task]);
    this.monitor.wake();
  }

  /** The attempt has given up its place, which no other task may take before its failure is settled. */
  private pauseFor(attempt: AttemptRecord): void {
    const run = this.runs.get(attempt.job.submission.id);
    if (run?.workflow.settings.onFailure !== 'stop' || attempt.outcome?.cause === 'success') return;
    run.doubts.add(attempt);
    for (const task of run.tasks) {
      task.isReady = false;
      for (const job of task.jobs) if (job.state === 'queued' && !job.attempt) this.context.queue.requeue(job);
    }
  }

  private noteClose(attempt: AttemptRecord): void {
    const { job, outcome, outputs = [] } = attempt;
    const [run, task] = [this.runs.get(job.submission.id), taskIn(job)];
    if (run?.doubts.delete(attempt)) this.lookAt(run, run.tasks);
    else if (run?.stoppedBy && task) this.lookAt(run, [task]);
    if (!task || outcome?.cause !== 'success') return;
    for (const file of outputs) task.supplies.push(supplyOf(job.id, job.index, task.spec, file));
  }

  private noteEnd(job: JobRecord): void {
    const [run, task] = [this.runs.get(job.submission.id), taskIn(job)];
    if (!run || !task) return;
    this.lookAt(run, run.remove(task, job));
    if (job.state === 'failed' && run.workflow.settings.onFailure === 'stop' && !run.stoppedBy) {
      run.stoppedBy = task.name;
      this.lookAt(run, run.tasks);
    }
    if (!job.submission.jobs.size) this.runs.delete(job.submission.id);
  }

  /** Later in this turn, so that a command on many jobs reaches them all first. */
  private lookAt(run: Run, tasks: Iterable<TaskRecord>): void {
    if (!this.due.size) queueMicrotask(() => this.settle());
    const due = this.due.get(run) ?? new Set();
    this.due.set(run, due);
    for (const task of tasks) due.add(task);
  }

  /** What ends here adds its successors to the set that is being walked. */
  private settle(): void {
    for (const [run, tasks] of this.due) {
      for (const task of tasks) {
        tasks.delete(task);
        if (task.jobs.size) this.consider(run, task);
      }
    }
    this.due.clear();
  }

  private consider(run: Run, task: TaskRecord): void {
    const broken = run.parentsOf(task).find(isBroken);
    if (broken)
      this.end(task, { cause: 'predecessor', message: `Task ${broken.name}, which it comes after, did not succeed.` });
    else if (run.stoppedBy) {
      this.end(task, { cause: 'predecessor', message: `The workflow stopped when task ${run.stoppedBy} failed.` });
    } else if (!run.planWanted && !run.doubts.size && !task.isReady && !run.isBlocked(task)) this.release(run, task);
  }

  private release(run: Run, task: TaskRecord): void {
    const message = task.after.length ? faultIn(suppliesFor(run.workflow, task)) : undefined;
    if (message) {
      this.end(task, { cause: 'handover', message });
      return;
    }
    task.isReady = true;
    const news = task.after.length ? 'The tasks that it comes after have succeeded.' : undefined;
    for (const job of [...task.jobs]) if (job.state === 'waiting') this.context.queue.requeue(job, news);
  }

  /** Jobs that have started are left to finish, so that a retry need not repeat them. */
  private end(task: TaskRecord, outcome: Outcome): void {
    const { attempts, queue } = this.context;
    for (const job of [...task.jobs]) {
      const { attempt } = job;
      if (!attempt) queue.end(job, outcome);
      else if (attempt.startedAt === undefined && attempts.isAtResource(attempt)) attempts.stop(attempt, outcome, true);
    }
  }
}

function faultIn(supplies: Supply[]): string | undefined {
  if (supplies.length > LIMITS.receivedFiles) {
    return `It would receive more than ${counted(LIMITS.receivedFiles, 'file')}: pack them in an archive.`;
  }
  const clash = findClash(supplies);
  const [first, second] = clash?.map(({ job }) => (job ? `job ${job}` : 'its own inputs')) ?? [];
  return clash && `Both ${first} and ${second} supply "${clash[0].file.path}".`;
}
