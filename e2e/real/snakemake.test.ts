// Debian's Snakemake, with our commands as its cluster.
import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { chmodSync, existsSync, readFileSync, symlinkSync } from 'node:fs';
import { join, resolve } from 'node:path';
import { text } from 'node:stream/consumers';
import { beforeAll, test } from 'vitest';
import { bin } from '../../package.json';
import { ended } from '../support/jobs';
import { scratch, startServer, type TestServer } from '../support/server';
import { sshResource } from '../support/testbed';

let server: TestServer;
const programs = scratch();

beforeAll(async () => {
  server = await startServer();
  await server.api.resources.add.mutate({ file: { ...sshResource('slurm'), name: 'slurm', interval: '1s' } });
  for (const [name, path] of Object.entries(bin)) symlinkSync(resolve(path), join(programs, name));
});

function snakemake(resource: string, Snakefile: string) {
  const cwd = scratch({ Snakefile });
  chmodSync(cwd, 0o777);
  const submit = `gridbroker submit --resource ${resource} --workdir ${cwd} --name {rule} --cpus {threads} --memory {resources.mem_mb}M`;
  const words = ['--jobs', '4', '--cluster', submit, '--cluster-status', 'touch asked; gridbroker status --snakemake'];
  // The cluster's account shares the folder. With CI set, Snakemake asks every second instead of every ten.
  const child = spawn(
    'sh',
    ['-c', 'umask 0; exec snakemake "$@" 2>&1', 'sh', ...words, '--cluster-cancel', 'gridbroker-cancel'],
    {
      cwd,
      env: { PATH: `${programs}:${process.env.PATH}`, HOME: scratch(), GRIDBROKER_DATA: server.data, CI: 'true' },
    },
  );
  const done = Promise.all([once(child, 'close'), text(child.stdout)]).then(([[status], log]) => ({ status, log }));
  return { cwd, child, done };
}

const jobsNamed = async (search: string) => (await server.api.jobs.list.query({ search })).rows;

test.concurrent('it runs a workflow on Slurm', async ({ expect }) => {
  const { cwd, done } = snakemake(
    'slurm',
    `rule total:
    input: expand("square-{n}", n=[3, 4])
    output: "total"
    shell: "echo $(( $(paste -d + {input}) )) >{output}"
rule square:
    output: "square-{n}"
    shell: "echo $(( {wildcards.n} * {wildcards.n} )) >{output}"
`,
  );
  const { status, log } = await done;
  expect(status, log).toBe(0);
  expect(readFileSync(join(cwd, 'total'), 'utf8')).toBe('25\n');
  const onSlurm = { state: 'succeeded', resource: 'slurm' };
  expect([...(await jobsNamed('square')), ...(await jobsNamed('total'))]).toMatchObject([onSlurm, onSlurm, onSlurm]);
});

test.concurrent('it learns of a failure', async ({ expect }) => {
  const { status, log } = await snakemake('local', 'rule broken:\n    output: "never"\n    shell: "exit 3"\n').done;
  expect(status, log).toBe(1);
  expect(log).toContain('Error executing rule broken on cluster');
  expect(await jobsNamed('broken')).toMatchObject([{ state: 'failed', cause: 'exit' }]);
});

// Alone, since Snakemake gives its cancel command two seconds.
test('it cancels its jobs when it is interrupted', async ({ expect }) => {
  const { cwd, child, done } = snakemake('local', 'rule endless:\n    output: "never"\n    shell: "sleep 600"\n');
  await expect.poll(() => existsSync(join(cwd, 'asked'))).toBe(true);
  child.kill('SIGINT');
  const { log } = await done;
  const [job] = await jobsNamed('endless');
  expect(log).not.toContain('--cluster-cancel failed');
  expect((await ended(server, job!.id)).state).toBe('cancelled');
});

test('a job counts as running while the server is away, but a wrong id is an error', async ({ expect }) => {
  expect(await server.cli(['status', '--snakemake', '999'])).toMatchObject({ status: 2, stdout: '' });
  await server.stop();
  expect(await server.cli(['status', '--snakemake', '1'])).toMatchObject({ status: 0, stdout: 'running\n' });
});
