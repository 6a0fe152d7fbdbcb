import { relocated } from '../../model/errors';
import type { RequestFormat } from '../../model/formats';
import type { JobFile } from '../../model/job-file';
import type { WorkflowFile } from '../../model/workflow-file';
import { readLco } from '../lco/read';
import { readRtml } from '../rtml/read';
import type { ImportedRequests } from './types';

export type { ImportedRequests } from './types';

const READERS = { rtml: readRtml, lco: readLco };

/** Throws an InputError that names the line and each constraint that cannot be honoured. */
export function readRequests(format: RequestFormat, text: string, now: number, file?: string): ImportedRequests {
  try {
    return READERS[format](text, now);
  } catch (error) {
    throw relocated(error, (problem) => ({ ...problem, file }));
  }
}

/** Several requests are submitted together, as tasks that do not wait for each other. */
export function asWorkflow(jobs: JobFile[]): WorkflowFile {
  return { name: jobs[0]?.name, tasks: Object.fromEntries(jobs.map((job, at) => [`request-${at + 1}`, job])) };
}
