import { api } from '../client';
import { describeJob } from '../job-text';
import { type JsonOption, print } from '../output';
import { snakemakeStatus } from '../snakemake';

export async function status(id: string, options: JsonOption & { snakemake?: boolean }): Promise<void> {
  if (options.snakemake) return print(options, await snakemakeStatus(id), String);
  print(options, await api.jobs.status.query({ id }), describeJob);
}
