// One workflow that has jobs in the queue.
import { groupBy } from '../../model/lists';
import { isFinal } from '../../model/states';
import type { AttemptRecord, JobRecord, SubmissionRecord, TaskRecord, WorkflowRecord } from '../../store/records';
import { taskIn } from '../../store/records';

/** One of its jobs has ended without success. */
export const isBroken = ({ unfinished, jobs }: TaskRecord): boolean => unfinished > jobs.size;

const MOST_NAMED = 5;

export function waitOfTask(job: JobRecord): string {
  const open = taskIn(job)?.after.filter((name) => job.submission.workflow?.tasks.get(name)?.unfinished) ?? [];
  const more = open.length > MOST_NAMED ? ` and ${open.length - MOST_NAMED} more` : '';
  return open.length
    ? `It waits for ${open.slice(0, MOST_NAMED).join(', ')}${more} to succeed.`
    : 'The workflow is being planned.';
}

export class Run {
  readonly tasks: TaskRecord[];
  /** Why it needs a plan before any more tasks may go. */
  planWanted: string | undefined;
  /** The task whose failure stopped it. */
  stoppedBy: string | undefined;
  /** Failed attempts whose logs are on their way. Each may yet stop it, unless it is retried. */
  readonly doubts: Set<AttemptRecord> = new Set();
  private readonly children: Map<string, { parent: string; child: TaskRecord }[]>;
  /** How many of a task's predecessors have not succeeded, so that a wide join costs no more than its edges. */
  private readonly blockers = new Map<TaskRecord, number>();

  constructor(
    readonly submission: SubmissionRecord,
    readonly workflow: WorkflowRecord,
  ) {
    this.tasks = [...workflow.tasks.values()];
    this.planWanted = workflow.plan ? undefined : 'The workflow was submitted.';
    const edges = this.tasks.flatMap((child) => child.after.map((parent) => ({ parent, child })));
    this.children = groupBy(edges, ({ parent }) => parent);
    for (const task of this.tasks) {
      Object.assign(task, { isReady: false, hasSuccessors: this.children.has(task.name) });
      if (task.unfinished) this.block(task, 1);
    }
  }

  parentsOf(task: TaskRecord): TaskRecord[] {
    return task.after.map((name) => this.workflow.tasks.get(name) as TaskRecord);
  }

  isBlocked(task: TaskRecord): boolean {
    return Boolean(this.blockers.get(task));
  }

  /** A job that has ended is being retried. */
  add(task: TaskRecord, job: JobRecord): void {
    task.jobs.add(job);
    if (!isFinal(job.state)) return;
    this.planWanted = 'The workflow was retried.';
    this.stoppedBy = undefined;
    task.isReady = false;
    if (job.state !== 'succeeded') return;
    // Only a correction repeats a success, and it repeats the whole task.
    task.supplies = [];
    if (!task.unfinished++) this.block(task, 1);
  }

  /** Returns the tasks whose fate this end decides. */
  remove(task: TaskRecord, job: JobRecord): TaskRecord[] {
    const wasBroken = isBroken(task);
    task.jobs.delete(job);
    if (job.state !== 'succeeded') return wasBroken ? [] : this.childrenOf(task).filter(({ jobs }) => jobs.size);
    if (--task.unfinished) return [];
    this.block(task, -1);
    return this.childrenOf(task).filter((child) => !this.isBlocked(child));
  }

  private childrenOf({ name }: TaskRecord): TaskRecord[] {
    return this.children.get(name)?.map(({ child }) => child) ?? [];
  }

  private block(task: TaskRecord, change: number): void {
    for (const child of this.childrenOf(task)) this.blockers.set(child, (this.blockers.get(child) ?? 0) + change);
  }
}
