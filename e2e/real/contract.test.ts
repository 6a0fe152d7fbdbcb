// What every kind of resource must do. CONTRACT_RESOURCE=FILE runs it on the resource in that file instead.
import { readFileSync } from 'node:fs';
import { readFile } from 'node:fs/promises';
import { join } from 'node:path';
import { afterAll, beforeAll, describe, test } from 'vitest';
import { parse } from 'yaml';
import type { JobFile } from '../../server/model/job-file';
import type { ResourceFile } from '../../server/model/resource';
import { startAgent, stopAgents } from '../support/agent';
import { ended, logOf, outputsOf, reaches, run, submit } from '../support/jobs';
import { scratch, startServer, type TestServer } from '../support/server';
import { runAsResource, sshResource, TESTBED_KINDS } from '../support/testbed';

const own = process.env.CONTRACT_RESOURCE;
const RESOURCES: ResourceFile[] = own
  ? [parse(readFileSync(own, 'utf8'))]
  : [
      { name: 'here', kind: 'local', cpus: 8 },
      { name: 'desk', kind: 'agent', cpus: 8 },
      ...TESTBED_KINDS.map((kind) => runAsResource(kind)),
      ...(['slurm', 'sge', 'condor'] as const).map((kind) => sshResource(kind, 'griduser2')),
      { ...runAsResource('condor'), name: 'condor-transfer', sharedFilesystem: false },
    ];

/** Site directives that keep a job pending, and ones that the scheduler turns down. */
const DIRECTIVES: Record<string, { late: string; wrong: string }> = {
  slurm: { late: '--begin=now+1day', wrong: '--constraint=nosuchfeature' },
  sge: { late: '-a 203701010000', wrong: '-l nosuchthing=1' },
  condor: { late: 'requirements = Memory < 0', wrong: 'universe = nosuchuniverse' },
  torque: { late: '-a 2037-01-01', wrong: '-l nodes=1:nosuchfeature' },
  pbs: { late: '-a 203701010000', wrong: '-l nosuchthing=1' },
};

const AWKWARD = [
  'two words',
  `it's "quoted"`,
  'a,b=c',
  'line\nbreak',
  '$(touch x) $HOME',
  '`touch y`',
  'żółć 日本 🔭',
  '%j \\n #PBS -l x',
  '-n',
];

let server: TestServer;
beforeAll(async () => {
  server = await startServer();
});

afterAll(stopAgents);

describe.each(RESOURCES)('$name', (file) => {
  const { name: resource } = file;
  const directives = DIRECTIVES[file.kind as string];
  const here = (job: JobFile) => run(server, { resource, ...job });
  const add = async (name: string, more: Partial<ResourceFile>): Promise<string> => {
    if (file.kind === 'agent') {
      return (
        await startAgent({ by: server, url: server.url, terms: { name }, policy: { cpus: more.cpus ?? file.cpus } })
      ).name;
    }
    const added = await server.api.resources.add.mutate({ file: { ...file, interval: '1s', name, ...more } });
    if (added.state !== 'ready') throw new Error(JSON.stringify(added.logins));
    return name;
  };
  beforeAll(async () => void (await add(resource as string, {})));

  test.concurrent('a job succeeds, and its two logs come back', async ({ expect }) => {
    const job = await here({ script: 'echo out; echo err >&2', memory: '200M', time: '5m' });
    expect(job).toMatchObject({ state: 'succeeded', exitCode: 0, resource, attemptCount: 1 });
    expect([await logOf(server, job.id), await logOf(server, job.id, 'stderr')]).toEqual(['out\n', 'err\n']);
    const [attempt] = await server.api.jobs.attempts.query({ id: job.id });
    expect(attempt).toMatchObject({ nativeId: expect.any(String), node: expect.any(String) });
  });

  test.concurrent.for([3, 99, 137])('exit %i is that status, once, with its outputs', async (code, { expect }) => {
    const job = await here({ script: `echo so far >part; exit ${code}`, outputs: 'part' });
    expect(job).toMatchObject({ state: 'failed', cause: 'exit', exitCode: code, attemptCount: 1 });
    expect(await outputsOf(server, job.id)).toEqual({ part: 'so far\n' });
  });

  test.concurrent('a signal is named', async ({ expect }) => {
    const job = await here({ script: 'kill -SEGV $$' });
    expect(job).toMatchObject({ state: 'failed', cause: 'signal', reason: expect.stringContaining('SIGSEGV') });
  });

  test.concurrent.for([
    ['a job', ''],
    ['a job that traps the signal and exits 0', "trap 'exit 0' TERM XCPU USR1 USR2"],
  ])('%s runs out of time, and leaves its outputs', async ([, trap], { expect }) => {
    const job = await here({
      script: `${trap}\necho so far | tee part; sleep 200 & wait`,
      time: '3s',
      outputs: 'part',
    });
    expect(job).toMatchObject({ state: 'failed', cause: 'walltime', attemptCount: 1 });
    expect([await logOf(server, job.id), await outputsOf(server, job.id)]).toEqual(['so far\n', { part: 'so far\n' }]);
  });

  test.concurrent('a running job is cancelled, and leaves its outputs', async ({ expect }) => {
    const marker = join('/tmp', `gridbroker-contract-${crypto.randomUUID()}`);
    const script = `echo so far | tee part; mkfifo -m 644 ${marker}; : >${marker}; rm ${marker}; sleep 200`;
    const id = await submit(server, { resource, script, outputs: 'part' });
    await expect.poll(() => readFile(marker), { timeout: 120_000 }).toHaveLength(0);
    await reaches(server, id, 'running');
    await server.api.jobs.cancel.mutate({ ids: [id] });
    expect(await ended(server, id)).toMatchObject({ state: 'cancelled', attemptCount: 1 });
    expect([await logOf(server, id), await outputsOf(server, id)]).toEqual(['so far\n', { part: 'so far\n' }]);
  });

  test.concurrent('a job that has not started is held, released and cancelled', async ({ expect }) => {
    const late = await add(`${resource}-late`, directives ? { directives: directives.late } : { cpus: 1 });
    const blocker = directives ? [] : [await submit(server, { resource: late, script: 'sleep 200' })];
    const waiting = directives ? 'pending' : 'queued';
    const id = await submit(server, { resource: late, script: 'echo ran' });
    await reaches(server, id, waiting);
    await server.api.jobs.hold.mutate({ ids: [id] });
    await reaches(server, id, 'held');
    await server.api.jobs.release.mutate({ ids: [id] });
    await reaches(server, id, waiting);
    await server.api.jobs.cancel.mutate({ ids: [id, ...blocker] });
    expect(await ended(server, id)).toMatchObject({ state: 'cancelled', startedAt: null });
    expect(await logOf(server, id)).toBe('');
  });

  test.concurrent('each job of an array has its index, its end and its folder', async ({ expect }) => {
    const script = 'echo $GRIDBROKER_INDEX >index; [ $GRIDBROKER_INDEX != 7 ]';
    const array = await here({ script, array: '0,7,2000', outputs: 'index' });
    expect(array).toMatchObject({ state: 'failed', counts: { succeeded: 2, failed: 1 } });
    expect(await outputsOf(server, array.id)).toEqual({ '0/index': '0\n', '7/index': '7\n', '2000/index': '2000\n' });
  });

  test.concurrent('names, arguments, variables and files arrive byte for byte', async ({ expect }) => {
    const files = Object.fromEntries(AWKWARD.map((text) => [`in/${text}`, text]));
    const env = Object.fromEntries(AWKWARD.map((text, at) => [`V${at}`, text]));
    const variables = Object.keys(env).map((name) => `"$${name}"`);
    const job = {
      name: AWKWARD.join(' '),
      command: ['sh', 'tool', ...AWKWARD],
      env,
      inputs: ['tool', 'in/'],
      outputs: ['out/*'],
      resource,
    };
    const tool = `printf '%s\\0' "$@" ${variables.join(' ')}; cp -R in out`;
    const cwd = scratch({ ...files, tool, 'job.json': JSON.stringify(job) });
    const { stdout, stderr } = await server.cli(['submit', 'job.json', '--wait', '--json'], { cwd });
    const { id, state } = JSON.parse(stdout);
    expect(state, stderr).toBe('succeeded');
    expect(await logOf(server, id)).toBe([...AWKWARD, ...AWKWARD, ''].join('\0'));
    expect(await outputsOf(server, id)).toEqual(Object.fromEntries(AWKWARD.map((text) => [`out/${text}`, text])));
    expect((await server.api.jobs.status.query({ id })).name).toBe(job.name);
  });

  test.concurrent("a job that the resource turns down fails with the resource's words", async ({ expect }) => {
    const job = directives
      ? await run(server, {
          resource: await add(`${resource}-wrong`, { directives: directives.wrong }),
          script: 'true',
        })
      : await here({ script: 'true', setup: 'echo no such thing >&2; false' });
    expect(job).toMatchObject({ state: 'failed', cause: directives ? 'rejected' : 'siteError' });
    expect(job.reason).toMatch(/nosuch|feature|processors|cpu|setup|node/i);
  });
});
