// Workflows that span real clusters and an agent.
import { execFileSync } from 'node:child_process';
import { afterAll, beforeAll, expect, test } from 'vitest';
import { startAgent, stopAgents } from '../support/agent';
import { causesOf, ended, logOf, reaches } from '../support/jobs';
import { scratch, startServer, type TestServer } from '../support/server';
import { runAsResource } from '../support/testbed';
import { decisionsOf, statesOf, submitWorkflow } from '../support/workflows';

const SUM_OF_RANKS = `#include <mpi.h>
#include <stdio.h>
int main(int count, char **arguments) {
  int rank, size, sum;
  MPI_Init(&count, &arguments);
  MPI_Comm_rank(MPI_COMM_WORLD, &rank);
  MPI_Comm_size(MPI_COMM_WORLD, &size);
  MPI_Reduce(&rank, &sum, 1, MPI_INT, MPI_SUM, 0, MPI_COMM_WORLD);
  if (!rank) fprintf(fopen(arguments[1], "w"), "%d ranks sum to %d\\n", size, sum);
  return MPI_Finalize();
}`;

let server: TestServer;
beforeAll(async () => {
  server = await startServer();
  await server.api.resources.drain.mutate({ name: 'local', drained: true });
  for (const kind of ['slurm', 'sge'] as const) {
    await server.api.resources.add.mutate({ file: { ...runAsResource(kind), interval: '1s' } });
  }
});
afterAll(stopAgents);

test.concurrent('files pass over Slurm, Grid Engine and an agent that is killed, and no finished task runs again', async () => {
  const agent = await startAgent({ by: server, url: server.url, args: ['--name', 'desk', '--lease', '4s'] });
  const atDesk = { rank: 'Resource == "desk"' };
  const id = await submitWorkflow(server, {
    tasks: {
      a: { resource: 'slurm', script: 'echo a >a', outputs: 'a' },
      b: { ...atDesk, script: '(cat a; echo b) >b', after: 'a', outputs: 'b' },
      c: { ...atDesk, script: '[ $(id -un) = griduser ] || sleep 100; (cat b; echo c) >c', after: 'b', outputs: 'c' },
      d: { resource: 'sge', script: 'cat c; echo d', after: 'c' },
    },
  });
  await reaches(server, `${id}.c`, 'running');
  await agent.stop('SIGKILL');
  await ended(server, id);

  expect(await statesOf(server, id)).toEqual({
    a: 'succeeded 1',
    b: 'succeeded 1',
    c: 'succeeded 2',
    d: 'succeeded 1',
  });
  expect(await logOf(server, `${id}.d`)).toBe('a\nb\nc\nd\n');
  expect(await causesOf(server, `${id}.b`)).toEqual(['desk: success']);
  expect((await causesOf(server, `${id}.c`))[0]).toBe('desk: lost');
  expect(await decisionsOf(server, id)).toContain('desk was lost. Keeping 2 finished tasks, the rest is planned anew.');
});

test.concurrent('an MPI program runs as a task on Slurm and on Grid Engine', async () => {
  const ranks = { mpi: true, cpus: 2, inputs: 'sum' };
  const tasks = {
    onSlurm: { ...ranks, resource: 'slurm', command: ['./sum', 'slurm.txt'], outputs: 'slurm.txt' },
    onSge: { ...ranks, resource: 'sge', command: ['./sum', 'sge.txt'], outputs: 'sge.txt' },
    both: { resource: 'slurm', script: 'cat slurm.txt sge.txt', after: ['onSlurm', 'onSge'] },
  };
  const cwd = scratch({ 'sum.c': SUM_OF_RANKS, 'workflow.json': JSON.stringify({ tasks }) });
  execFileSync('mpicc', ['-o', 'sum', 'sum.c'], { cwd });
  const { id, state } = JSON.parse((await server.cli(['submit', 'workflow.json', '--wait', '--json'], { cwd })).stdout);
  expect(state, await logOf(server, id, 'stderr')).toBe('succeeded');
  expect(await logOf(server, `${id}.both`)).toBe('2 ranks sum to 1\n'.repeat(2));
});
