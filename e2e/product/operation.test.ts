// Notices, logs, metrics and the doctor, on one installation.
import { chmodSync, existsSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { ended, run } from '../support/jobs';
import { startMailbox } from '../support/mail';
import { cli, scratch, startServer } from '../support/server';

async function doctor(data: string, env: Record<string, string> = {}) {
  const { status, stdout } = await cli(['doctor', '--json', '--data', data], { env });
  const findings: { check: string; level: string; message: string; remedy: string }[] = JSON.parse(stdout).findings;
  const problems = findings.filter(({ level }) => level === 'problem');
  return { status, problems: problems.map(({ check, message, remedy }) => `${check}: ${message} ${remedy}`) };
}

test('work that ends is told once, by API and by mail, and the server accounts for itself', async () => {
  await using mailbox = await startMailbox();
  const env = { ...mailbox.env, GRIDBROKER_LOG_LEVEL: 'DEBUG' };
  let server = await startServer({ env });
  const { data } = server;
  const ada = await server.addUser('Ada', 'admin');
  const bob = await server.addUser('Bob');
  expect((await ada.cli(['notices', 'mail', 'Failed,alarm'])).stdout).toBe(
    'Mailed to ada@example.org: failed, alarm\n',
  );
  expect((await ada.cli(['notices', 'mail', 'ended'])).status).toBe(2);

  // The mail server hangs on the first mail, and work goes on.
  const held = new Promise<(error: Error) => void>((arrived) => {
    mailbox.gate = () => new Promise((_, refuse) => arrived(refuse));
  });
  await run(ada, { name: 'scan', array: '1-3', script: '[ $GRIDBROKER_INDEX != 2 ]' });
  const refuse = await held;
  const workflow = { name: 'mosaic', tasks: { a: { script: 'true' }, b: { script: 'true', after: ['a'] } } };
  await ended(ada, (await ada.api.workflows.submit.mutate({ workflow })).id);
  mailbox.gate = () => Promise.reject(new Error('Try later'));
  refuse(new Error('Try later'));
  await expect.poll(() => server.log()).toContain('451 Try later');

  const metrics = (token = '') => fetch(`${server.url}/metrics`, { headers: { authorization: `Bearer ${token}` } });
  expect([(await metrics()).status, (await metrics(bob.token)).status]).toEqual([401, 403]);
  const { token } = await ada.api.tokens.create.mutate({ name: 'prometheus', scope: 'read' });
  const figures = await (await metrics(token)).text();
  expect(figures.split('\n')).toEqual(
    expect.arrayContaining([
      'gridbroker_engine_up 1',
      'gridbroker_jobs{state="queued"} 0',
      'gridbroker_jobs_ended_total{cause="success"} 4',
      'gridbroker_jobs_ended_total{cause="exit"} 1',
      'gridbroker_logins{state="ready"} 1',
      'gridbroker_mail_failing 1',
      'gridbroker_api_requests_total{status="403"} 1',
      expect.stringMatching(/^gridbroker_resource_cpus\{resource="local"\} [1-9]/),
      expect.stringMatching(/^gridbroker_web_process_resident_memory_bytes \d/),
      expect.stringMatching(/^gridbroker_engine_process_resident_memory_bytes \d/),
    ]),
  );
  expect(await doctor(data, env)).toEqual({ status: 0, problems: [] });

  await server.stop();
  const lines = server.log().trim().split('\n');
  expect(lines.map((line) => JSON.parse(line))).toEqual(
    expect.arrayContaining([
      expect.objectContaining({ process: 'web', level: 'debug', path: '/metrics', status: 403 }),
      expect.objectContaining({ process: 'engine', level: 'debug', job: '1.2', state: 'failed' }),
    ]),
  );
  for (const secret of [token, mailbox.env.GRIDBROKER_SMTP_PASSWORD]) expect(server.log()).not.toContain(secret);

  chmodSync(data, 0o755);
  expect(await doctor(data, { ...env, GRIDBROKER_SMTP_PASSWORD: 'wrong', GRIDBROKER_DISK_RESERVE: '900T' })).toEqual({
    status: 1,
    problems: [
      expect.stringMatching(/^directory: .*chmod 700/),
      expect.stringMatching(/^disk: .*below the reserve.*Make room/),
      expect.stringMatching(/^server: It is not running.*gridbroker serve/),
      expect.stringMatching(/^mail: .*Wrong password/),
    ],
  });

  mailbox.gate = async () => {};
  server = await startServer({ data, port: server.port, env: { ...mailbox.env, GRIDBROKER_LOG_LEVEL: 'warn' } });
  await expect.poll(() => mailbox.mails).toMatchObject([{ subject: '[gridbroker] Array 1 (scan) failed' }]);
  expect(JSON.parse((await ada.cli(['notices', 'list', '--json'])).stdout)).toMatchObject({
    unread: 2,
    rows: [
      { kind: 'succeeded', title: 'Workflow 2 (mosaic) succeeded', detail: '2 jobs: 2 succeeded.' },
      { kind: 'failed', path: '/jobs/1', detail: '3 jobs: 2 succeeded, 1 failed. 1.2: Exited with status 1.' },
    ],
  });
  expect((await bob.api.notices.list.query()).rows).toEqual([]);
  await ada.cli(['notices', 'read']);
  const unread = await fetch(`${server.url}/api/v1/notices?unread=true`, {
    headers: { authorization: `Bearer ${token}` },
  });
  expect(await unread.json()).toEqual({ rows: [], nextCursor: null, unread: 0 });
  await server.stop();
  expect(server.log()).not.toMatch(/"level":"(debug|info)"/);
});

test('the doctor names a wrong setting, a missing directory and a damaged database, and makes nothing', async () => {
  const missing = join(scratch(), 'data');
  const [setting, absent, damaged] = await Promise.all([
    doctor(missing, { GRIDBROKER_LOG_LEVEL: 'loud' }),
    doctor(missing),
    doctor(scratch({ 'gridbroker.db': 'no database'.repeat(100) })),
  ]);
  expect(setting.problems).toEqual([expect.stringMatching(/^settings: GRIDBROKER_LOG_LEVEL: .*debug/)]);
  expect(absent.problems[0]).toMatch(/^directory: There is no directory.*--data/);
  expect(existsSync(missing)).toBe(false);
  expect(damaged.problems[0]).toMatch(/^database: .*not a database.*restore/);
});
