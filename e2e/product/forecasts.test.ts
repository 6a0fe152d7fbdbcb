import { expect, onTestFinished, test, vi } from 'vitest';
import { startServer } from '../support/server';
import { gate, json, reaches, submit } from './support';

test('why gives an expected start, and the MILP puts an impatient job before a shorter one', async () => {
  const server = await startServer();
  onTestFinished(() => server.stop());
  await server.cli(['config', 'import', '-'], { input: 'resources: [{name: local, cpus: 4}]\nmilp: tardiness' });
  const [first, second] = [gate(), gate()];
  await reaches(server, await submit(server, { script: first.wait, cpus: 4, time: '1h' }), 'running');
  const short = await submit(server, { script: 'true', cpus: 4, time: '10m', acceptableWait: '1d' });
  const impatient = await submit(server, { script: second.wait, cpus: 4, time: '2h', acceptableWait: '5m' });
  const planOf = async (id: string) => (await server.api.jobs.why.query({ id })).planned;
  await vi.waitFor(async () => expect(await planOf(impatient)).toEqual({ turn: 1, gap: 0 }), 60_000);
  expect((await server.cli(['why', short])).stdout).toMatch(
    /Expected to start on local in about \dh.* \(80% range: .* to .*\)\. The broker serves 1 job before it\. It is number 2/,
  );

  first.open();
  await reaches(server, impatient, 'running');
  expect((await json(server, 'status', short)).state).toBe('queued');
  second.open();
  await reaches(server, short, 'succeeded');
});
