import { chmodSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, vi } from 'vitest';
import type { JobFile } from '../../server/model/job-file';
import { type Client, scratch } from '../support/server';

/** Runs a command that must succeed, and returns what --json prints. */
export async function json(client: Client, ...args: string[]) {
  const { status, stdout, stderr } = await client.cli([...args, '--json']);
  expect(status, stderr).toBe(0);
  return JSON.parse(stdout);
}

export function jobFileOf(job: JobFile, files: Record<string, string | Buffer> = {}): string {
  return join(scratch({ ...files, 'job.json': JSON.stringify(job) }), 'job.json');
}

export async function submit(client: Client, job: JobFile): Promise<string> {
  return (await json(client, 'submit', jobFileOf(job))).id;
}

export async function reaches(client: Client, id: string, state: string): Promise<void> {
  // Not `expect.poll`, which fails when a concurrent test has just ended.
  await vi.waitFor(async () => expect((await client.api.jobs.status.query({ id })).state).toBe(state), 60_000);
}

/** A job that runs `wait` stands still until the test calls `open`, or ends and takes the directory away. */
export function gate(): { wait: string; isOpen: string; open(): void } {
  const directory = scratch();
  // The job may run under another account.
  chmodSync(directory, 0o755);
  return {
    wait: `while [ -d ${directory} ] && [ ! -e ${directory}/open ]; do sleep 0.05; done`,
    isOpen: `[ -e ${directory}/open ]`,
    open: () => writeFileSync(join(directory, 'open'), ''),
  };
}
