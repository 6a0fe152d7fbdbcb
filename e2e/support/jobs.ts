// Submitting and following jobs through the API.
import { expect } from 'vitest';
import type { JobFile } from '../../server/model/job-file';
import { isFinal, type JobState } from '../../server/model/states';
import type { Client, TestServer } from './server';

export async function submit({ api }: Client, job: JobFile): Promise<string> {
  return (await api.jobs.submit.mutate({ job, requireRunnable: true })).id;
}

export async function ended({ api }: Client, id: string) {
  for (;;) {
    const job = await api.jobs.wait.query({ id });
    if (isFinal(job.state)) return job;
  }
}

export async function run(client: Client, job: JobFile) {
  return ended(client, await submit(client, job));
}

export const stateOf = async ({ api }: Client, id: string) => (await api.jobs.status.query({ id })).state;

/** Fails at once if the job ends in another state. */
export async function reaches(client: Client, id: string, state: JobState): Promise<void> {
  let job = await client.api.jobs.status.query({ id });
  while (job.state !== state && !isFinal(job.state)) job = await client.api.jobs.wait.query({ id, timeoutSeconds: 1 });
  expect(job, job.reason ?? '').toMatchObject({ state });
}

export async function download({ url, token }: TestServer, path: string): Promise<string> {
  const response = await fetch(url + path, { headers: { authorization: `Bearer ${token}` } });
  expect(response.status).toBe(200);
  return response.text();
}

export const logOf = (server: TestServer, id: string, stream = 'stdout') =>
  download(server, `/api/jobs/${id}/logs/${stream}`);

/** By path. */
export async function outputsOf(server: TestServer, id: string): Promise<Record<string, string>> {
  const { rows } = await server.api.jobs.outputs.query({ id });
  return Object.fromEntries(await Promise.all(rows.map(async ({ path, url }) => [path, await download(server, url)])));
}

export async function causesOf({ api }: Client, id: string) {
  return (await api.jobs.attempts.query({ id })).map(({ resource, outcome }) => `${resource}: ${outcome?.cause}`);
}
