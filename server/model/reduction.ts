// An observation with `reduce` is a workflow: each visit, and after it a job on its frames.
import type { JobSpec, StoredFile } from './job';
import type { Observation } from './observation';
import type { TaskDefinition, WorkflowSettings } from './workflow';

export interface ReducedSeries {
  spec: JobSpec;
  inputs: StoredFile[];
  workflow: { settings: WorkflowSettings; tasks: TaskDefinition[] };
}

/** The inputs are the reduction's. */
export function withReductions({ reduce, observe, ...job }: JobSpec, inputs: StoredFile[]): ReducedSeries {
  const [observation, reduction] = [observe as Observation, reduce as JobSpec];
  const { repeat } = observation;
  const visits = repeat && !repeat.visit ? Array.from({ length: repeat.count }, (_, at) => at + 1) : [repeat?.visit];
  const tasks = visits.flatMap((visit): TaskDefinition[] => {
    const [seen, reduced] = visit ? [`visit-${visit}`, `reduce-${visit}`] : ['visit', 'reduce'];
    const observing: JobSpec = {
      ...{ ...job, name: seen, array: undefined, after: [] },
      observe: { ...observation, repeat: repeat && { ...repeat, visit } },
    };
    const reducing: JobSpec = {
      ...{ project: job.project, queue: job.queue, ...reduction, name: reduced },
      env: { GRIDBROKER_VISIT: String(visit ?? 1), ...reduction.env },
    };
    return [
      { name: seen, spec: observing, after: [], inputs: [] },
      { name: reduced, spec: reducing, after: [seen], inputs },
    ];
  });
  const spec = { ...job, array: undefined, requirements: undefined, resource: undefined };
  return { spec, inputs: [], workflow: { settings: { onFailure: 'continue', algorithm: 'heft' }, tasks } };
}
