import { api } from '../client';
import { describeJob } from '../job-text';
import { type JsonOption, print } from '../output';

export async function status(id: string, options: JsonOption): Promise<void> {
  print(options, await api.jobs.status.query({ id }), describeJob);
}
