import { submissionOf } from '../model/ids';
import { type JobSpec, jobName } from '../model/job';
import { LIVE_STATES } from '../model/states';
import type { TaskDefinition, WorkflowSettings } from '../model/workflow';
import { json } from './columns';
import { addCommand } from './commands';
import type { Database } from './database';
import { loadCommands } from './live';
import { write } from './rows';
import { taskRow } from './workflows';

export interface Correction {
  /** Of the whole. */
  spec: JobSpec;
  settings: WorkflowSettings;
  /** All of them, in their stored order. */
  tasks: TaskDefinition[];
  /** Ids of the tasks to run again even where they succeeded. */
  outdated: Set<string>;
  by: string;
}

/** Returns how many jobs will run again, or undefined if the workflow has not ended, or is being retried already. */
export function correctWorkflow(db: Database, id: number, correction: Correction): Promise<number | undefined> {
  const { spec, settings, tasks, outdated, by } = correction;
  return db.$transaction(async (tx) => {
    // This comes first, to lock out another correction; and the jobs are read last, since a command becomes them.
    const { workflow } = await tx.submission.update({ where: { id }, data: { id }, select: { workflow: true } });
    const commands = await loadCommands(tx);
    const isRetried = commands.some(
      ({ command }) => command.kind === 'retry' && command.jobs.some((job) => submissionOf(job) === id),
    );
    const rows = await tx.job.findMany({
      where: { submissionId: id },
      select: { id: true, taskId: true, state: true },
    });
    if (!workflow || isRetried || rows.some(({ state }) => LIVE_STATES.some((live) => live === state)))
      return undefined;

    const jobs = rows.filter(({ state, taskId }) => state !== 'succeeded' || outdated.has(taskId ?? ''));
    const taskRows = tasks.map((task, position) => taskRow(id, position, task));
    await write(tx, 'Task', taskRows, ['id']);
    const data = { name: jobName(spec), spec: json(spec), workflow: json(settings) };
    await tx.submission.update({ where: { id }, data, select: { id: true } });
    if (jobs.length) await addCommand(tx, { kind: 'retry', jobs: jobs.map(({ id }) => id), by, isCorrected: true });
    return jobs.length;
  });
}
