// RTML and Las Cumbres requests become files of our own, which every command then reads as usual.
import { requestFormatOf } from '../model/formats';
import type { JobFile } from '../model/job-file';
import { readUserFile } from './files';
import { tell } from './output';

export interface Source {
  /** As in the file; or a job file in place of one request, and a workflow in place of several. */
  text: string;
  requests: JobFile[];
  notes: string[];
}

export async function readSource(file: string, mostBytes?: number): Promise<Source> {
  const text = await readUserFile(file, mostBytes);
  const format = requestFormatOf(text, file);
  if (!format) return { text, requests: [], notes: [] };
  const { asWorkflow, readRequests } = await import('../translators/requests');
  const { jobs, notes } = readRequests(format, text, Date.now(), file);
  for (const note of notes) tell(`${file}: ${note}`);
  return { text: JSON.stringify(jobs.length > 1 ? asWorkflow(jobs) : jobs[0]), requests: jobs, notes };
}
