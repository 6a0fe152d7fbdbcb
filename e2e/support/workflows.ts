// Submitting and following workflows through the API.
import { taskName } from '../../server/model/ids';
import type { WorkflowFile } from '../../server/model/workflow-file';
import type { Client } from './server';

export async function submitWorkflow({ api }: Client, workflow: WorkflowFile): Promise<string> {
  return (await api.workflows.submit.mutate({ workflow, requireRunnable: true })).id;
}

/** By task: its state and the number of its attempts. */
export async function statesOf({ api }: Client, id: string): Promise<Record<string, string>> {
  const { rows } = await api.jobs.list.query({ array: id });
  return Object.fromEntries(rows.map((job) => [taskName(job.id), `${job.state} ${job.attemptCount}`]));
}

/** The events of the whole workflow, a line each. */
export async function decisionsOf({ api }: Client, id: string): Promise<string> {
  return (await api.events.list.query({ id })).map(({ message }) => message).join('\n');
}
