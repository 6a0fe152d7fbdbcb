// Users of the server's own machine.
import type { TestServer, TestUser } from '../e2e/support/server';

/** Admins, since nobody else may run jobs under the server's account. */
export function addGroup(server: TestServer, size: number): Promise<TestUser[]> {
  return Promise.all(Array.from({ length: size }, (_, at) => server.addUser(`user${at}`, 'admin')));
}

/** Takes every cpu with a job that only sleeps, so that later jobs wait, as they do on a full grid. Returns its id. */
export async function occupy({ api }: TestServer): Promise<string> {
  await api.jobs.wait.query(await api.jobs.submit.mutate({ job: { command: ['true'] } }).then(({ id }) => ({ id })));
  const cpus = (await api.resources.get.query({ name: 'local' })).load?.cpus;
  const { id } = await api.jobs.submit.mutate({ job: { command: ['sleep', '3000'], time: '1h', cpus } });
  for (let tries = 0; tries < 60; tries++) {
    if ((await api.jobs.wait.query({ id, timeoutSeconds: 0.5 })).state === 'running') return id;
  }
  throw new Error('The job that fills the machine did not start.');
}

/** Ends that job, which would outlive the server, and lets no other start. */
export async function vacate({ api }: TestServer, id: string): Promise<void> {
  await api.resources.drain.mutate({ name: 'local', drained: true });
  await api.jobs.cancel.mutate({ ids: [id] });
  await api.jobs.wait.query({ id });
}
