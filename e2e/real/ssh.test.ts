import { execFile } from 'node:child_process';
import { randomBytes } from 'node:crypto';
import { mkdirSync, mkdtempSync, readdirSync, readFileSync, rmSync, statSync, writeFileSync } from 'node:fs';
import { promisify } from 'node:util';
import { afterAll, expect, onTestFinished, test, vi } from 'vitest';
import { publicKey, scanHostKeys } from '../../server/sites/keys';
import { openSite } from '../../server/sites/open';
import { LoginError, type Site } from '../../server/sites/site';
import { launchOf, optionsFor, TestFiles, taskOf } from '../../server/sites/testing';
import { relayTo, sshdWith } from '../support/relay';
import { type Account, authorise, MODULE, runAs, SETUP, SSH, TYPED_LOGIN } from '../support/testbed';

const scratch = mkdtempSync('/tmp/ssh-test-');
// Longer than a socket's path may be, and with characters that ssh's options give a meaning.
const data = `${scratch}/100%d "data" ${'x'.repeat(110)}`;
mkdirSync(data);
const workdir = `ssh-test-${randomBytes(4).toString('hex')}`;
const patience = { timeout: 60_000 };
let logins = 0;

afterAll(() => {
  rmSync(scratch, { recursive: true });
  for (const account of ['griduser', 'griduser2'] as const) runAs(account, `rm -rf ${workdir}`);
});

function open(
  relay: { port: number; hostKey?: string },
  { user = 'griduser' as Account, ownKey = false, loginId = ++logins } = {},
) {
  const ssh = { host: SSH.host, port: relay.port, user, identityFile: SSH.identityFile };
  const setup = `${SETUP.slurm}; module load ${MODULE.name}; test $${MODULE.variable} = ${MODULE.value}`;
  const options = optionsFor({ name: 'orion', kind: 'slurm', ssh, setup, workdir: `~/${workdir}` }, data);
  const site = openSite({ ...options, loginId, ownKey, hostKeys: relay.hostKey ? [relay.hostKey] : [] });
  onTestFinished(() => site.close());
  return Object.assign(site, { loginId, resource: options.resource });
}

const stateOf = (site: Site) =>
  site.probe([{ kind: 'path', name: '/' }]).then(
    () => 'connected',
    (error) => (error instanceof LoginError ? error.state : 'silent'),
  );

test('two accounts run their jobs through a login shell that greets, and keep them private', async () => {
  const relay = await relayTo(SSH.port);
  const files = new TestFiles(scratch);
  const input = files.add('in\n.bin', randomBytes(2_000_000));
  const run = async (user: Account) => {
    const site = open(relay, { user });
    const survey = await site.survey();
    expect(survey).toMatchObject({ user, workdir: `/home/${user}/${workdir}`, readsServerData: false });
    const launch = { ...launchOf(survey.workdir, { script: 'id -un; cp in* out' }, [input]), partition: 'short' };
    const task = taskOf(launch);
    await site.stage(launch, files);
    expect(await site.submit(launch)).toMatchObject({ result: 'accepted' });
    await expect.poll(async () => (await site.marks([task])).get(task.id)?.exit?.code, patience).toBe(0);
    expect(`${(await site.readLog(task, 'stdout', 0, 99)).bytes}`).toBe(`${user}\n`);
    expect((await site.collect([task], ['out'], files)).get(task.id)?.outputs).toEqual([{ ...input, path: 'out' }]);
    return site;
  };
  const [site] = await Promise.all([run('griduser'), run('griduser2')]);
  const found = await site.probe([
    { kind: 'directory', name: `/home/griduser/${workdir}` },
    { kind: 'directory', name: `/home/griduser2/${workdir}` },
    { kind: 'module', name: MODULE.name },
    { kind: 'module', name: 'absent/1' },
    { kind: 'program', name: 'sbatch' },
  ]);
  expect(found).toEqual([true, false, true, false, true]);
  expect(relay.connections()).toBe(2);
});

test('a burst of calls fits one connection, which a new engine finds, and which returns after a drop', async () => {
  const relay = await relayTo(SSH.port);
  const site = open(relay);
  const task = taskOf(launchOf((await site.survey()).workdir, {}));
  const unwritable = launchOf('/proc/none', { script: 'true' });
  const files = new TestFiles(scratch);
  const stage = (at: number) => site.stage(launchOf(task.workdir, {}, [files.add('a', `${at}`)]), files);
  const burst = (at: number) => [site.marks([task]), stage(at), site.withdraw([task], {}), site.submit(unwritable)];
  await Promise.all(Array.from({ length: 12 }, (_, at) => burst(at)).flat());
  site.leave();
  expect(await stateOf(open(relay, { loginId: site.loginId }))).toBe('connected');
  expect(relay.connections()).toBe(1);

  relay.drop();
  await expect.poll(async () => [await stateOf(site), relay.connections()], patience).toEqual(['connected', 2]);
  relay.close();
  await expect.poll(() => stateOf(site), patience).toBe('silent');
  await expect(site.connect()).rejects.toThrow(/cannot connect.*Connection refused/);
  await site.close();
  await expect(site.survey()).rejects.toThrow('the login was closed');
});

test('a site that allows one channel at a time still serves every call', async () => {
  const site = open(await relayTo(await sshdWith('MaxSessions=1')));
  const task = taskOf(launchOf((await site.survey()).workdir, {}));
  const files = new TestFiles(scratch);
  const stage = (at: number) => site.stage(launchOf(task.workdir, {}, [files.add('a', `one ${at}`)]), files);
  const calls = [0, 1, 2].flatMap((at) => [site.marks([task]), stage(at), site.withdraw([task], {})]);
  expect((await Promise.allSettled(calls)).filter(({ status }) => status === 'rejected')).toEqual([]);
});

test('a wrong key is refused as such where the site also takes passwords', async () => {
  const relay = await relayTo(await sshdWith('AuthenticationMethods=publickey keyboard-interactive'));
  const site = open(relay, { ownKey: true });
  expect([await stateOf(site), await stateOf(site), relay.connections()]).toEqual(['refused', 'refused', 1]);
  await expect(site.signIn(async () => 'wrong')).rejects.toThrow('did not accept the answer');
  await site.signIn(async () => TYPED_LOGIN.answer);
  expect(await stateOf(site)).toBe('connected');
  relay.drop();
  await expect.poll(() => stateOf(site), patience).toBe('needsLogin');
});

test("a login's own key is tried once, and never the server's keys", async () => {
  const agent = `${scratch}/agent`;
  const child = execFile('ssh-agent', ['-D', '-a', agent]);
  onTestFinished(() => {
    child.kill();
    vi.unstubAllEnvs();
  });
  vi.stubEnv('SSH_AUTH_SOCK', agent);
  await vi.waitFor(() => promisify(execFile)('ssh-add', [SSH.identityFile]), patience);

  const relay = await relayTo(SSH.port);
  const site = open(relay, { ownKey: true });
  expect(new Set(await Promise.all([stateOf(site), stateOf(site), stateOf(site)]))).toEqual(new Set(['refused']));
  await expect(site.survey()).rejects.toThrow(/refused the login.*Permission denied/);
  expect(relay.connections()).toBe(1);
  await expect.poll(() => relay.logged(/Failed publickey/), patience).toHaveLength(1);

  onTestFinished(authorise('griduser', await publicKey(data, site.loginId)));
  expect(await stateOf(site)).toBe('refused');
  await site.connect();
  expect(await stateOf(site)).toBe('connected');
  expect(await stateOf(open(relay, { ownKey: true, user: 'griduser2', loginId: site.loginId }))).toBe('refused');
});

test('an unknown or changed host key stops the login, and a confirmed one lets it in', async () => {
  const relay = await relayTo(SSH.port);
  const unknown = open({ port: relay.port });
  await expect(unknown.survey()).rejects.toMatchObject({
    state: 'hostKey',
    message: expect.stringContaining('is not known'),
  });

  const former = (await publicKey(data, ++logins)).replace(' gridbroker', '');
  const changed = open({ port: relay.port, hostKey: `[${SSH.host}]:${relay.port} ${former}` });
  const error = await changed.survey().catch((thrown) => thrown);
  expect([error.state, await stateOf(changed), relay.connections()]).toEqual(['hostKey', 'hostKey', 2]);
  expect(relay.logged(/publickey/)).toEqual([]);

  const [key] = await scanHostKeys(changed.resource);
  expect(error.message).toContain(`has changed: it now presents ${key!.fingerprint}`);
  expect(await stateOf(open({ port: relay.port, hostKey: key!.line }))).toBe('connected');
});

test('a typed answer opens a connection that stays, and is asked for again once it drops', async () => {
  const relay = await relayTo(TYPED_LOGIN.ssh.port);
  const site = open(relay);
  expect([await stateOf(site), await stateOf(site), relay.connections()]).toEqual(['needsLogin', 'needsLogin', 1]);
  await expect(site.signIn(() => Promise.reject(new Error('gave up')))).rejects.toThrow('gave up');
  expect(await stateOf(site)).toBe('needsLogin');
  await expect.poll(() => relay.logged(/Connection (closed|reset)/), patience).toHaveLength(2);
  expect(relay.logged(/Failed/)).toEqual([]);

  await expect(site.signIn(async () => 'wrong')).rejects.toThrow('did not accept the answer');
  await expect.poll(() => relay.logged(/Failed keyboard-interactive/), patience).toHaveLength(1);

  const ask = vi.fn(async () => TYPED_LOGIN.answer);
  await site.signIn(ask);
  expect(ask).toHaveBeenCalledExactlyOnceWith(expect.stringMatching(TYPED_LOGIN.prompt));
  expect([await stateOf(site), await stateOf(open(relay, { loginId: site.loginId }))]).toEqual([
    'connected',
    'connected',
  ]);
  const stored = readdirSync(data, { recursive: true }).map((name) => `${data}/${name}`);
  const texts = stored.filter((path) => statSync(path).isFile()).map((path) => readFileSync(path, 'utf8'));
  expect(texts.join()).not.toContain(TYPED_LOGIN.answer);

  relay.drop();
  await expect.poll(() => stateOf(site), patience).toBe('needsLogin');
  expect(relay.connections()).toBe(5);
});

test('a jump host that wants a typed answer is sent no empty one', async () => {
  const jump = await relayTo(TYPED_LOGIN.ssh.port);
  // ssh finds its configuration by the account's home, whatever HOME says.
  writeFileSync(`${scratch}/ssh`, `#!/bin/sh\nexec /usr/bin/ssh -F ${scratch}/config "$@"\n`, { mode: 0o755 });
  writeFileSync(`${scratch}/jump_hosts`, jump.hostKey);
  writeFileSync(
    `${scratch}/config`,
    `IdentityFile ${SSH.identityFile}\nUserKnownHostsFile ${scratch}/jump_hosts
    Host jump\nHostName ${SSH.host}\nPort ${jump.port}\nUser griduser
    Host ${SSH.host}\nProxyJump jump`,
  );
  vi.stubEnv('PATH', `${scratch}:${process.env.PATH}`);
  onTestFinished(() => void vi.unstubAllEnvs());
  const site = open({ port: SSH.port });
  expect([await stateOf(site), await stateOf(site), jump.connections()]).toEqual(['needsLogin', 'needsLogin', 1]);
  await expect.poll(() => jump.logged(/Connection (closed|reset)/), patience).toHaveLength(1);
  expect(jump.logged(/Failed/)).toEqual([]);
});

test('runAs submits as that account', async () => {
  const file = { name: 'slurm', kind: 'slurm', setup: SETUP.slurm, runAs: 'griduser2', workdir: `~/${workdir}` };
  const site = openSite(optionsFor(file, data));
  onTestFinished(() => site.close());
  expect(await site.survey()).toMatchObject({ user: 'griduser2', workdir: `/home/griduser2/${workdir}` });
});
