// Logins, data and sweeps on clusters reached by ssh.
import { join } from 'node:path';
import { beforeAll, expect, onTestFinished, test } from 'vitest';
import { causesOf, ended, logOf, reaches, run, stateOf, submit } from '../support/jobs';
import { relayTo } from '../support/relay';
import { scratch, startServer, type TestServer } from '../support/server';
import { authorise, MODULE, runAs, SETUP, SSH, sshResource, TYPED_LOGIN } from '../support/testbed';

let server: TestServer;
beforeAll(async () => {
  server = await startServer();
  await server.api.resources.drain.mutate({ name: 'local', drained: true });
  await server.api.resources.add.mutate({
    file: { ...sshResource('slurm'), name: 'national', interval: '1s', maxArraySize: 10, maxJobs: 20 },
  });
  await server.api.resources.add.mutate({
    file: { ...sshResource('sge', 'griduser2'), name: 'department', interval: '1s' },
  });
});

test("two users' jobs run under their own accounts, and neither can use the other's login", async () => {
  const people = [];
  for (const [name, account] of [
    ['Ada', 'griduser'],
    ['Bob', 'griduser2'],
  ] as const) {
    const user = await server.addUser(name);
    await expect(submit(user, { script: 'true' })).rejects.toThrow('no login');
    const { id } = await user.api.logins.add.mutate({ resource: 'national', config: { user: account } });
    onTestFinished(authorise(account, await user.api.logins.publicKey.query({ id })));
    expect(await user.api.logins.reconnect.mutate({ id })).toMatchObject({ state: 'ready' });
    people.push({ user, account, login: id });
  }
  for (const { user, account } of people) {
    expect(await logOf(server, (await run(user, { script: 'id -un' })).id)).toBe(`${account}\n`);
  }
  const [ada, bob] = people;
  await expect(bob.user.api.logins.test.mutate({ id: ada.login })).rejects.toThrow();
  await bob.user.api.logins.remove.mutate({ id: bob.login });
  await expect(submit(bob.user, { script: 'true', resource: 'national' })).rejects.toThrow('no login');
});

test('a login with a typed code works, and catches up after its connection drops', async () => {
  const relay = await relayTo(TYPED_LOGIN.ssh.port);
  const knownHostsFile = join(scratch({ known_hosts: relay.hostKey }), 'known_hosts');
  const ssh = { ...SSH, port: relay.port, knownHostsFile, user: 'griduser' };
  const file = { name: 'guarded', kind: 'slurm', setup: SETUP.slurm, ssh, interval: '1s', metered: true };
  const { loginId: id, state } = await server.api.resources.add.mutate({ file });
  expect(state).toBe('needsLogin');
  const signIn = async () => {
    expect(await server.api.logins.signIn.mutate({ id })).toEqual({
      state: 'prompt',
      prompt: expect.stringMatching(TYPED_LOGIN.prompt),
    });
    expect(await server.api.logins.signIn.mutate({ id, answer: TYPED_LOGIN.answer })).toEqual({ state: 'done' });
  };
  await signIn();
  const flag = `~/flag-${crypto.randomUUID()}`;
  const job = await submit(server, {
    resource: 'guarded',
    script: `until rm ${flag}; do sleep 0.2; done 2>&-; echo done`,
  });
  await reaches(server, job, 'running');

  relay.drop();
  await expect.poll(async () => (await server.api.resources.get.query({ name: 'guarded' })).state).toBe('needsLogin');
  runAs('griduser', `touch ${flag}`);
  expect(await stateOf(server, job)).toBe('running');
  await signIn();
  expect(await ended(server, job)).toMatchObject({ state: 'succeeded', attemptCount: 1 });
  expect(await logOf(server, job)).toBe('done\n');
  await server.api.resources.remove.mutate({ name: 'guarded' });
});

test('a job runs beside data that only one resource has, and leaves everything there', async () => {
  const folder = runAs('griduser2', 'mktemp -d ~/data.XXXXXX').trim();
  onTestFinished(() => void runAs('griduser2', `rm -r ${folder}`));
  runAs('griduser2', `echo 42 >${folder}/raw`);
  const script = `cp raw result; echo $${MODULE.variable} $FROM_SETUP`;
  const job = await run(server, {
    script,
    workdir: folder,
    needs: `${folder}/raw`,
    modules: MODULE.name,
    setup: 'export FROM_SETUP=yes',
  });
  expect(job).toMatchObject({ state: 'succeeded', resource: 'department' });
  expect(await logOf(server, job.id)).toBe(`${MODULE.value} yes\n`);
  expect(runAs('griduser2', `cd ${folder}; grep . *`)).toBe('raw:42\nresult:42\n');
  await expect(submit(server, { script, modules: 'no-such/1' })).rejects.toThrow('module no-such/1 is not there');
});

test("a sweep goes as native arrays within the site's limits, and only its failures are retried", async () => {
  const script = '[ $((GRIDBROKER_INDEX % 10)) != 0 ] || [ $SLURM_MEM_PER_NODE = 300 ]';
  const cwd = scratch({ 'job.json': JSON.stringify({ script, array: '1-30', memory: '100M', resource: 'national' }) });
  const { id, counts } = JSON.parse((await server.cli(['submit', 'job.json', '--wait', '--json'], { cwd })).stdout);
  expect(counts).toEqual({ succeeded: 27, failed: 3 });
  const attempts = await Promise.all(
    Array.from({ length: 30 }, (_, at) => server.api.jobs.attempts.query({ id: `${id}.${at + 1}` })),
  );
  expect(new Set(attempts.map(([{ nativeId }]) => nativeId.split('_')[0])).size).toBeLessThanOrEqual(4);

  await server.cli(['retry', id, '--failed', '--memory', '300M']);
  expect(await ended(server, id)).toMatchObject({ state: 'succeeded' });
  expect([await causesOf(server, `${id}.9`), await causesOf(server, `${id}.10`)]).toEqual([
    ['national: success'],
    ['national: exit', 'national: success'],
  ]);
});

test('one array spreads over both clusters, and avoids the one where it fails at once', async () => {
  expect((await run(server, { script: 'true', array: '1-16' })).resource.split(/, ?/).sort()).toEqual([
    'department',
    'national',
  ]);
  const { counts } = await run(server, { script: '[ -n "$SLURM_JOB_ID" ]', array: '1-80', retries: 2 });
  expect(counts).toEqual({ succeeded: 80 });
});

test('a job killed for its memory is run again with more', async () => {
  const script = 'python3 -c "import time; x = b\'x\' * (150 << 20); time.sleep(6)"';
  const { id } = await run(server, { script, memory: '100M', escalate: { memory: 4 }, resource: 'national' });
  expect(await causesOf(server, id)).toEqual(['national: memory', 'national: success']);
});
